"""Writing of a task's image and palette files."""

import sys
from collections.abc import Hashable
from pathlib import Path

from ...errors import InputError
from ..palettes import write_palette
from .atomic_write import write_file
from .conversion import TaskOutput
from .search import get_file_id
from .tasks import STDIO_NAME, Task


class OutputWriter:
    def __init__(self, overwrite: bool) -> None:
        self.overwrite = overwrite
        self._written_file_ids: set[Hashable] = set()

    def write_output(self, task: Task, output: TaskOutput) -> None:
        if task.target is None:
            _write_stdout(output.data)
        elif not (output.status == "kept" and task.is_in_place):  # an unchanged file also keeps its mtime
            self._write_file(
                task.target, output.data, task.is_in_place, keep_mtime=task.is_in_place and output.is_kept
            )
        if output.palette is not None:
            name = (task.source or task.target or Path()).stem
            for path in task.palette_paths:
                self._write_file(path, write_palette(output.palette, path.suffix[1:], name).encode())

    def _write_file(
        self, path: Path, data: bytes, is_original: bool = False, keep_mtime: bool = False
    ) -> None:
        """Write `data` to `path`, or raise InputError if this run wrote that file under another name.

        That happens on a case-insensitive file system.
        """
        if get_file_id(path) in self._written_file_ids and not path.is_symlink():
            raise InputError("command.name_collision", path=path)
        write_file(path, data, self.overwrite, is_original=is_original, keep_mtime=keep_mtime)
        self._written_file_ids.add(get_file_id(path))


def _write_stdout(data: bytes) -> None:
    try:
        remaining = memoryview(data)
        while remaining:  # an unbuffered stream may write only part of the data
            remaining = remaining[sys.stdout.buffer.write(remaining) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        raise InputError("command.cannot_write", path=STDIO_NAME, reason=error.strerror) from error
