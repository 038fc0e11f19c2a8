"""Assignment of an output path and format to each input, before any file is written."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InputError
from ..formats.writers import FORMATS
from ..names import assign_unique_paths, number_duplicate_paths
from ..options import Options
from .processed_marker import compute_marker, read_marker
from .search import (
    REDUCED_STEM_SUFFIX,
    ImageSearch,
    get_file_id,
    get_format_by_suffix,
    is_directory,
    is_glob_pattern,
)

STDIO_NAME = "-"


@dataclass(frozen=True)
class Task:
    source: Path | None  # None for standard input
    target: Path | None  # None for standard output
    format: str | None  # None for the source's format
    palette_paths: tuple[Path, ...] = ()  # outputs, each in the format of its suffix
    marker: bytes | None = None  # hash of the source's name, for an output that a later search will find
    is_processed: bool = False  # an earlier run converted it in place, so only its metadata may change

    @property
    def is_in_place(self) -> bool:
        """Whether the target is the same directory entry as the source, however the paths are spelt."""
        if self.source is None or self.target is None or not get_file_id(self.source):
            return False
        return (
            self.source.name.casefold() == self.target.name.casefold()
            and get_file_id(self.source) == get_file_id(self.target)
            and get_file_id(self.source.parent) == get_file_id(self.target.parent)
        )


def preserves_formats(options: Options) -> bool:
    """Return whether files keep their format. A shared palette rules that out: a kept file would lack it."""
    return options.minimises_size and not options.share_palette


def plan_tasks(
    inputs: Sequence[str],
    search: ImageSearch,
    requested_format: str | None,
    options: Options,
    palette_formats: Sequence[str],
) -> list[Task]:
    output = STDIO_NAME if search.output is None and STDIO_NAME in inputs else search.output
    default_format = requested_format or (None if preserves_formats(options) else Options.format)
    if output is not None and (output == STDIO_NAME or _is_image_file_path(output)):
        tasks = [_plan_single_task(inputs, search, output, requested_format, default_format)]
    elif STDIO_NAME in inputs:
        raise InputError("command.stream_needs_file")
    else:
        tasks = _plan_mirrored_tasks(inputs, search, default_format)
    for format in dict.fromkeys(palette_formats):
        if output == STDIO_NAME:
            raise InputError("command.palette_needs_file")
        paths = assign_unique_paths([task.target for task in tasks if task.target], format)
        tasks = [
            replace(task, palette_paths=(*task.palette_paths, path))
            for task, path in zip(tasks, paths, strict=True)
        ]
    return tasks


def _plan_single_task(
    inputs: Sequence[str],
    search: ImageSearch,
    output: str,
    requested_format: str | None,
    default_format: str | None,
) -> Task:
    argument = inputs[0]
    sources = [None] if argument == STDIO_NAME else [path for path, _ in search.find_images(argument)]
    if len(inputs) > 1 or len(sources) > 1 or (argument != STDIO_NAME and is_directory(argument)):
        raise InputError("command.needs_directory", path=output)
    source = sources[0] if sources else Path(argument)
    if is_glob_pattern(argument):
        search.failures.clear()  # with no match, it is reported as a missing file
    if output == STDIO_NAME:
        if sys.stdout.isatty():
            raise InputError("command.stdout_is_terminal")
        return Task(source, None, default_format)
    format = get_format_by_suffix(output)
    if default_format is None and source and get_format_by_suffix(source) == format:
        return Task(source, Path(output), None)
    if format not in FORMATS and (default_format or source):
        raise InputError("image.bad_format", format=Path(output).suffix[1:])
    if requested_format not in (None, format):
        raise InputError("command.format_conflict", path=output, format=requested_format)
    return Task(source, Path(output), format)


def _plan_mirrored_tasks(inputs: Sequence[str], search: ImageSearch, format: str | None) -> list[Task]:
    output = search.output
    unique_inputs: dict[Path, tuple[Path, Path]] = {}  # by canonical path, so each file occurs once
    for argument in inputs:
        for source, relative_path in search.find_images(argument):
            target = (
                source.with_name(source.stem + REDUCED_STEM_SUFFIX + source.suffix)
                if output is None
                else output / relative_path
            )
            unique_inputs.setdefault(Path(os.path.realpath(source.parent), source.name), (source, target))
    targets = dict(unique_inputs.values())
    if format is None:
        paths = number_duplicate_paths([*targets.values()])
        return [Task(source, target, None) for source, target in zip(targets, paths, strict=True)]

    colocated_sources = {
        source
        for source in targets
        if output and get_file_id(source.parent) == get_file_id(targets[source].parent)
    }
    for source, previous_output in _find_previous_outputs(colocated_sources):
        targets.pop(previous_output)
        if previous_output.suffix == f".{format}" and source in targets:
            targets[source] = targets[source].with_name(previous_output.name)
    tasks = []
    for source, target in zip(targets, assign_unique_paths([*targets.values()], format), strict=True):
        is_renamed = source in colocated_sources and source.name != target.name
        tasks.append(Task(source, target, format, marker=compute_marker(source.name) if is_renamed else None))
    return tasks


def _find_previous_outputs(sources: set[Path]) -> list[tuple[Path, Path]]:
    """Return (source, output) pairs from earlier runs. A renamed copy of an output counts as an input."""
    sources_by_marker = {
        (get_file_id(source.parent), compute_marker(source.name)): source for source in sources
    }
    pairs = (
        (sources_by_marker.get((get_file_id(path.parent), read_marker(path) or b"")), path)
        for path in sorted(sources)
    )
    return [
        (source, path)
        for source, path in pairs
        if source
        and source != path
        and re.fullmatch(rf"{re.escape(source.stem)}(-\d+|-{re.escape(source.suffix[1:])})?", path.stem)
    ]


def _is_image_file_path(path: str) -> bool:
    return bool(get_format_by_suffix(path)) and not path.endswith(("/", os.sep)) and not is_directory(path)
