"""Atomic file writes, through a temporary file in the target directory."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from ...errors import InputError
from .file_attributes import copy_attributes, copy_owner

if os.name == "posix":
    import fcntl

_TEMPORARY_NAME = ".fitscope-{}.part"


def write_file(
    path: Path, data: bytes, overwrite: bool, *, is_original: bool = False, keep_mtime: bool = False
) -> None:
    """Write `data` to `path` atomically, preserving a replaced file's owner, permissions and attributes.

    If `is_original` and the owner cannot be preserved, raise InputError and leave the file unchanged.
    """
    temporary_path = path.with_name(_TEMPORARY_NAME.format(os.urandom(8).hex()))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            with temporary_path.open("xb") as file:
                if os.name == "posix":  # a duplicate descriptor holds the lock until the file is renamed
                    stack.callback(os.close, descriptor := os.dup(file.fileno()))
                    with suppress(OSError):  # some network file systems have no locks
                        fcntl.flock(descriptor, fcntl.LOCK_EX)
                old_status = path.stat() if overwrite and path.exists() else None
                if old_status:  # before the data, so that a private file is never readable
                    if not copy_owner(old_status, temporary_path) and is_original:
                        raise InputError("command.cannot_keep_owner")
                    copy_attributes(path, temporary_path)
                file.write(data)
                if old_status:  # a power failure must not lose both the old and the new file
                    file.flush()
                    os.fsync(file.fileno())
            if old_status and keep_mtime:
                os.utime(temporary_path, ns=(old_status.st_atime_ns, old_status.st_mtime_ns))
            if overwrite:
                temporary_path.replace(path)
            else:
                _move_exclusively(temporary_path, path)
    except OSError as error:
        raise InputError("command.cannot_write", path=path, reason=error.strerror) from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def remove_stale_temporary_files(directories: Iterable[Path]) -> None:
    """Remove the temporary files that killed processes left in `directories`.

    Those of a running process are locked (on Windows, open), so they are not removed.
    """
    for directory in directories:
        with suppress(OSError):
            for path in directory.glob(_TEMPORARY_NAME.format("[0-9a-f]" * 16)):
                with suppress(OSError), ExitStack() as stack:
                    if os.name == "posix":
                        stack.callback(os.close, descriptor := os.open(path, os.O_RDONLY | os.O_NONBLOCK))
                        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    path.unlink()


def check_path_unused(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError("command.exists", path=path)


def _move_exclusively(temporary_path: Path, path: Path) -> None:
    """Give the file the name `path`. Unlike a rename, a hard link fails if another process has created it."""
    try:
        os.link(temporary_path, path)
    except OSError:  # `path` exists, or the file system has no hard links
        check_path_unused(path)
        temporary_path.rename(path)
