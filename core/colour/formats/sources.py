"""Size-limited reading of paths and file objects."""

from os import PathLike
from pathlib import Path
from typing import IO

from ...errors import InputError
from ...utils import limits

Source = str | PathLike[str] | IO[bytes] | bytes


def read_bytes(source: Source) -> bytes:
    """Return the content of `source`. A seekable file object is read from its start, and is not closed."""
    max_megabytes = limits.get_max_image_megabytes()
    max_bytes = int(max_megabytes * 1e6)
    size_error = InputError("image.too_many_bytes", limit=max_megabytes)
    try:
        if isinstance(source, str | PathLike):
            if Path(source).stat().st_size > max_bytes:
                raise size_error
            with Path(source).open("rb") as file:
                return read_bytes(file)
        if not isinstance(source, bytes):
            if source.seekable():
                source.seek(0)
            source = source.read(max_bytes + 1)
    except FileNotFoundError as error:
        raise InputError("image.missing") from error
    except OSError as error:
        raise InputError("image.unreadable", reason=error.strerror or error) from error
    if len(source) > max_bytes:
        raise size_error
    return source
