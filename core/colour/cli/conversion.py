"""Conversion of a task's input into its output, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...errors import InputError
from ...utils.note import Note
from ..convert import Result, convert
from ..formats.writers import FORMATS
from ..kernels.pixels import Bytes
from ..load import detect_format, load_picture
from ..options import Options
from ..original import filter_original
from ..picture import Picture
from ..preparation import ATTACHMENT_REMOVED, AUXILIARY_DATA_LOST, BIT_DEPTH_LOST, PAGES_LOST
from ..smaller import smaller_file
from .processed_marker import MAX_MARKER_BYTES, add_marker, compute_options_marker, read_marker
from .tasks import Task, preserves_formats

# By the code of a data-loss note: the error that prevents replacing the original.
_IN_PLACE_ERRORS = {
    ATTACHMENT_REMOVED: "command.would_lose_attachment",
    AUXILIARY_DATA_LOST: "command.would_lose_auxiliary_data",
    PAGES_LOST: "command.would_lose_auxiliary_data",
    BIT_DEPTH_LOST: "command.would_lose_bit_depth",
}


@dataclass(frozen=True, eq=False)
class TaskOutput:
    data: bytes = field(repr=False)
    source_byte_count: int
    status: str  # selects the message "command.<status>"
    notes: tuple[Note, ...] = ()
    palette: Bytes | None = None
    quality: float = 0.0

    @property
    def is_kept(self) -> bool:
        return self.status in ("kept", "stripped")


def convert_task(task: Task, data: bytes, options: Options) -> TaskOutput:
    if task.is_processed:
        original = filter_original(data, options.metadata)
        original.verify_pixels()
        status = "kept" if original.data == data else "stripped"
        return TaskOutput(original.data, len(data), status, original.notes)
    if preserves_formats(options) and task.format in (None, detect_format(data)):
        return _convert_in_source_format(task, data, options)
    if task.format not in FORMATS:
        raise InputError("image.bad_format", format=task.format)
    return convert_tasks([task], [load_picture(data)], options)[0]


def check_replaceable(task: Task, output: TaskOutput, options: Options) -> None:
    """Raise InputError if `output` would replace its source and lose data that `options` did not waive."""
    if task.is_in_place:
        for note in output.notes:
            if note.code in _IN_PLACE_ERRORS and (options.minimises_size or note.code != BIT_DEPTH_LOST):
                raise InputError(_IN_PLACE_ERRORS[note.code])


def convert_tasks(tasks: Sequence[Task], pictures: Sequence[Picture], options: Options) -> list[TaskOutput]:
    """Convert `pictures` in one call, so that they can share a palette. All `tasks` have the same format."""

    def convert_within_limit(max_bytes: int | None) -> list[TaskOutput]:
        results = convert(
            pictures, replace(options, format=tasks[0].format or options.format, max_bytes=max_bytes)
        )
        return [
            _build_output(task, result, picture.byte_count or 0, options)
            for task, picture, result in zip(tasks, pictures, results, strict=True)
        ]

    outputs = convert_within_limit(options.max_bytes)
    if options.max_bytes and max(len(output.data) for output in outputs) > options.max_bytes:
        return convert_within_limit(options.max_bytes - MAX_MARKER_BYTES)  # a marker caused the excess
    return outputs


def _convert_in_source_format(task: Task, data: bytes, options: Options) -> TaskOutput:
    smaller = smaller_file(data, options)
    if smaller.result is None:
        status = "saved_again" if not smaller.kept else "kept" if smaller.data == data else "stripped"
        palette = _extract_palette(smaller.data, options) if task.palette_paths else None
        return TaskOutput(smaller.data, len(data), status, smaller.notes, palette)
    output = _build_output(task, smaller.result, len(data), options)
    if len(smaller.data) <= min(len(data), options.max_bytes or len(data)) < len(output.data):
        return replace(output, data=smaller.data)  # the marker would exceed the size limit
    return replace(output, status="kept") if output.data == data else output


def _extract_palette(data: bytes, options: Options) -> Bytes:
    return convert([load_picture(data)], Options(options.most_colours, locked=options.locked))[0].palette


def _build_output(task: Task, result: Result, source_byte_count: int, options: Options) -> TaskOutput:
    marker = task.marker
    if task.source and task.is_in_place:
        needs_marker = _needs_marker(result, options)
        marker = compute_options_marker(options) if needs_marker else read_marker(task.source)
    status = "exact" if result.is_exact else "written" if result.error else "converted"
    data = add_marker(result.data, result.format, marker)
    return TaskOutput(data, source_byte_count, status, result.notes, result.palette, result.quality)


def _needs_marker(result: Result, options: Options) -> bool:
    """Return whether `options` would alter their own output on a second run. All others are idempotent."""
    uses_looks = options.looks is not None and len(result.indices) > 1
    return bool(options.quality) or options.scale > 1 or options.share_palette or uses_looks
