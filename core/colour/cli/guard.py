"""Checks that protect existing files from being overwritten, and that detect up-to-date outputs."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...errors import InputError
from ...utils.note import Note
from ..formats.sources import read_bytes
from ..options import Options
from ..original import filter_original
from .atomic_write import check_path_unused
from .processed_marker import compute_options_marker, read_marker
from .search import get_file_id
from .tasks import Task


@dataclass(frozen=True)
class OverwriteGuard:
    tasks: Sequence[Task]
    options: Options
    palette_paths: Sequence[Path]  # the input palette files
    force: bool
    update: bool

    def get_skip_reason(self, task: Task) -> Note | None:
        """Return why an in-place `task` is skipped, or None. A replaced symlink would become a copy."""
        if task.source and task.is_in_place:
            if get_file_id(task.source) in self._palette_ids:
                return Note("command.skipped_palette_file")
            if task.source.is_symlink():
                return Note("command.skipped_file_symlink")
        return None

    def check_outputs(self, task: Task) -> None:
        """Raise InputError if `task` would overwrite a file that it must not.

        Even with `force`, an input image is replaced only by its own output, and an input palette never.
        """
        for path in filter(None, (task.target, *task.palette_paths)):
            is_source = get_file_id(path) == get_file_id(task.source)
            if get_file_id(path) in self._palette_ids:
                raise InputError("command.output_is_palette", path=path)
            if get_file_id(path) in self._source_ids and not is_source:
                raise InputError("command.output_is_input", path=path)
            if not (self.force or (self.update and not is_source)):
                check_path_unused(path)

    def is_up_to_date(self, task: Task) -> bool:
        if not task.source or not task.target or not all(map(os.path.exists, task.palette_paths)):
            return False
        if task.is_in_place:
            return read_marker(task.source) == compute_options_marker(self.options)
        if not (self.update or self._shares_palette_in_place):
            return False
        try:
            input_mtime = max(path.stat().st_mtime_ns for path in (task.source, *self.palette_paths))
            return all(path.stat().st_mtime_ns >= input_mtime for path in (task.target, *task.palette_paths))
        except OSError:
            return False

    def has_excess_metadata(self, task: Task) -> bool:
        """Return whether a processed file has metadata that this run removes, as after `--metadata keep`."""
        if not (task.source and task.is_in_place):
            return False
        try:
            data = read_bytes(task.source)
            return filter_original(data, self.options.metadata).data != data
        except InputError:
            return True  # so that the task reports the error

    @cached_property
    def _shares_palette_in_place(self) -> bool:
        """Whether a shared palette is applied in place, where converting again would degrade the outputs."""
        return self.options.share_palette and any(
            task.is_in_place and not self.get_skip_reason(task) for task in self.tasks
        )

    @cached_property
    def _source_ids(self) -> set[Hashable]:
        return {get_file_id(task.source) for task in self.tasks} - {None}

    @cached_property
    def _palette_ids(self) -> set[Hashable]:
        return set(map(get_file_id, self.palette_paths)) - {None}
