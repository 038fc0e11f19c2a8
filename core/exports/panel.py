"""The "Take away" panel. Each file is built when its download is requested."""

from collections.abc import Callable, Iterator
from typing import Any

from ..lessons.blocks import Aside, Block, Columns, Download
from ..lessons.capabilities import SupportsScript, SupportsStepTable, SupportsWorksheet
from ..lessons.lesson import Lesson
from . import animation, player, script, steps, worksheet


def get_blocks(lesson: Lesson[Any]) -> Iterator[Block]:
    """Yield a column for each group of files that `lesson` supports. Its fit may be unfinished."""
    groups = {"slides": _get_slide_blocks, "class": _get_worksheet_blocks, "further": _get_data_blocks}
    columns = [
        [
            f"**{lesson.translate(f'/export.{name}.title')}**",
            lesson.translate(f"/export.{name}.about"),
            *blocks,
        ]
        for name, get_group_blocks in groups.items()
        if (blocks := list(get_group_blocks(lesson)))
    ]
    yield Columns(columns)
    if lesson.points.is_private:
        yield Aside(lesson.translate("/export.private"))


def _create_download(
    lesson: Lesson[Any], label_key: str, suffix: str, build: Callable[..., Any], **options: bool
) -> Download:
    label = lesson.translate(f"/export.button.{label_key}")
    return Download(label, lambda: build(lesson.finish_fit(), **options), lesson.name + suffix)


def _get_slide_blocks(lesson: Lesson[Any]) -> Iterator[Block]:
    yield _create_download(lesson, "html", ".html", player.build_html)
    yield _create_download(lesson, "gif", ".gif", animation.create_gif_job)


def _get_worksheet_blocks(lesson: Lesson[Any]) -> Iterator[Block]:
    def create_downloads(variant: str, sample: bool) -> Iterator[Block]:
        for key, name in (("worksheet", "worksheet"), ("key", "answers")):
            suffix, options = f"_{name}{variant}.html", {"sample": sample, "answers": key == "key"}
            yield _create_download(lesson, key + variant, suffix, worksheet.create_worksheet_job, **options)

    if isinstance(lesson, SupportsWorksheet):
        yield from create_downloads("", sample=True)
        if worksheet.SAMPLE_SIZE < len(lesson.points) <= worksheet.MAX_PRINTED_POINTS:
            yield Aside(lesson.translate("/export.class.sample"))
            yield from create_downloads("_all_points", sample=False)


def _get_data_blocks(lesson: Lesson[Any]) -> Iterator[Block]:
    if isinstance(lesson, SupportsStepTable):
        yield _create_download(lesson, "csv", "_steps.csv", steps.build_csv)
    if not isinstance(lesson, SupportsScript):
        return
    if len(lesson.points) <= script.MAX_INLINE_POINTS:
        yield _create_download(lesson, "script", "_fit.py", script.build_script)
    else:
        yield _create_download(lesson, "zip", "_fit.zip", script.build_zip)
