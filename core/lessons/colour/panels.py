"""The colour panels: before and after, the swatches, the error map, and error and size against k."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...board import charts
from ...board.drawing import to_data_url
from ...pixels import errors, palette_files
from ...pixels.converter import FileSummary, JobPending, PaletteMapping
from ...pixels.kmeans import Step
from ...pixels.png import encode_indexed_png, encode_true_colour_png
from ...text import load_catalogue
from ..blocks import Block, ColourScale, Columns, Download, ImageComparison, Status, Swatches
from ..incremental import SLICE_SECONDS
from ..number_format import format_number
from .image_bar import describe_progress, get_file_stem, render_image_bar, summarise_download
from .lesson import ColourLesson

TRADE_OFF_KS = (2, 4, 8, 16, 32, 64, 128, 256)
K_AXIS = {"type": "log", "tickvals": TRADE_OFF_KS, "range": (0.25, 2.46)}


def _compare_images(lesson: ColourLesson, step: Step, **files: bytes) -> ImageComparison:
    """Return the viewer of two PNG `files`, by the catalogue keys of their names."""
    board_text = load_catalogue("board", lesson.language)
    labels = {name: lesson.translate(f"viewer.{name}") for name in ("divider", "fit", "actual_size", "keys")}
    labels |= {name: board_text[name] for name in ("zoom_in", "zoom_out")}
    height, width = lesson.image.preview.shape[:2]
    names = [lesson.translate(f"viewer.{name}") for name in files]
    version = f"{lesson.image.id} {hash(lesson.get_mapping(step))}"
    return ImageComparison((width, height), [*map(to_data_url, files.values())], names, labels, version)


def render_comparison(lesson: ColourLesson, step: Step) -> Iterator[Block]:
    yield lesson.translate("viewer.hint")
    original = encode_true_colour_png(lesson.image.preview)
    yield _compare_images(
        lesson, step, original=original, reduced=encode_indexed_png(lesson.map_preview(step), step.palette)
    )


def render_palette(lesson: ColourLesson, step: Step) -> Iterator[Block]:
    counts = np.bincount(lesson.map_preview(step).ravel(), minlength=len(step.palette))
    yield lesson.translate("swatches.about")
    yield Swatches([*palette_files.format_shares(step.palette, counts / counts.sum()).items()])
    for suffix in palette_files.PALETTE_FORMATS:
        write_file = partial(palette_files.write_palette, step.palette, suffix, get_file_stem(lesson))
        label = lesson.translate("swatches.save", format=f".{suffix}")
        yield Download(label, write_file, f"{get_file_stem(lesson)}.{suffix}")


def render_error_map(lesson: ColourLesson, step: Step) -> Iterator[Block]:
    indices = lesson.map_preview(step)
    squares = errors.compute_squared_errors(lesson.image.preview, step.palette[indices])
    yield ColourScale(errors.ERROR_COLOUR_MAP, "0", f"{errors.MAX_ERROR_LEVELS}+")
    error_map = encode_indexed_png(*errors.render_error_map(squares))
    yield _compare_images(lesson, step, reduced=encode_indexed_png(indices, step.palette), errors=error_map)
    error = float(squares.mean())
    values = {"rms_error": format_number(error**0.5, 3), "error": format_number(error, 3)}
    yield lesson.translate("viewer.legend", maximum=errors.MAX_ERROR_LEVELS, **values)


def _measure_trade_offs(lesson: ColourLesson) -> tuple[list[FileSummary], Status | None]:
    """Return a summary for each of the first TRADE_OFF_KS, and the progress if some are missing.

    Each k is a job of its own, so that other visitors' jobs can interleave.
    """

    def fit_mapping(k: int) -> PaletteMapping:
        return lesson.get_mapping(lesson.fit_palette(k).last)

    key = tuple(value for name, value in lesson.setting_values.items() if name != "k")
    summaries, deadline = [], time.monotonic() + SLICE_SECONDS
    for k in TRADE_OFF_KS:
        try:
            if (timeout := deadline - time.monotonic()) < 0:
                raise JobPending
            get_mapping = partial(fit_mapping, k)
            summaries.append(
                lesson.image_converter.summarise_file(k, key, lesson.image, get_mapping, timeout)
            )
        except JobPending as pending:
            return summaries, describe_progress(lesson, "trade_off", pending.queue_position, k=k)
    return summaries, None


def render_trade_offs(lesson: ColourLesson, _: Step) -> Iterator[Block]:
    yield lesson.translate("trade_offs.about")
    (summaries, progress), current = _measure_trade_offs(lesson), None
    if not progress:
        try:
            current = summarise_download(lesson)
        except JobPending as pending:
            progress = describe_progress(lesson, "encode", pending.queue_position)

    def create_chart(name: str, get_value: Callable[[FileSummary], float]) -> charts.Chart:
        title, values = lesson.translate(f"trade_offs.{name}"), [*map(get_value, summaries)]
        traces = [charts.create_line_trace(TRADE_OFF_KS[: len(values)], values, title, mode="lines+markers")]
        if name == "size" and summaries and (byte_count := summaries[0].original_byte_count):
            label = lesson.translate("trade_offs.original")
            traces.append(charts.create_line_trace([2, 256], [byte_count / 1000] * 2, label, "muted", "dash"))
        if current:
            k, label = len(lesson.run.last.palette), lesson.translate("trade_offs.current")
            traces.append(charts.create_scatter_trace([k], [get_value(current)], label, 1))
        axis_names = lesson.translate("trade_offs.k"), title
        return charts.create_trace_chart(
            name, title, traces, axis_names, xaxis=K_AXIS, yaxis={"rangemode": "tozero"}
        )

    error_chart = create_chart("error", lambda summary: summary.error)
    yield Columns([[error_chart], [create_chart("size", lambda summary: summary.byte_count / 1000)]])
    if progress:
        yield progress


PANELS = {
    "compare": render_comparison,
    "palette": render_palette,
    "error_map": render_error_map,
    "trade_offs": render_trade_offs,
}
PRIMARY_PANEL = render_image_bar
