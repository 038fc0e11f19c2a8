"""The controls in the colour lesson's first view: the upload, the download, and the download's size."""

from collections.abc import Iterator
from pathlib import PurePath

from ...board.scene import join_sentences
from ...errors import InputError
from ...pixels.converter import FileSummary, JobPending
from ...pixels.errors import compute_psnr
from ..blocks import Block, Download, ImageInput, Status, escape_markdown
from .lesson import ColourLesson


def get_file_stem(lesson: ColourLesson) -> str:
    """Return the name of the lesson's downloads. The browser replaces characters that it cannot save."""
    return PurePath(lesson.image.name).stem.strip(" .") or "image"


def summarise_download(lesson: ColourLesson) -> FileSummary:
    mapping = lesson.get_mapping(lesson.run.last)
    return lesson.image_converter.summarise_file("download", mapping, lesson.image, lambda: mapping)


def describe_progress(lesson: ColourLesson, key: str, queue_position: int, **values: object) -> Status:
    text = lesson.translate(f"progress.{'queue' if queue_position else key}", count=queue_position, **values)
    return Status(text, is_pending=True)


def render_image_bar(lesson: ColourLesson, _: object) -> Iterator[Block]:
    converter = lesson.image_converter
    labels = lesson.translate("upload.choose"), lesson.translate("upload.drop_one")
    yield ImageInput(*labels, converter.max_browser_pixels)
    yield Download(
        lesson.translate("download", format="PNG"),
        lambda: converter.create_file(lesson.image, lesson.get_mapping(lesson.run.last)),
        f"{get_file_stem(lesson)}.png",
        primary=True,
    )
    yield _describe_status(lesson)


def _describe_status(lesson: ColourLesson) -> Status:
    converter, image, count = lesson.image_converter, lesson.image, len(lesson.run.last.palette)
    if (upload := converter.upload) and upload.is_received:
        return describe_progress(lesson, "decode", upload.queue_position)
    if not converter.has_reducer:  # without a background job, encoding would delay every change of k
        return Status(
            lesson.translate("file_dimensions", width=image.width, height=image.height, count=count)
        )
    try:
        summary = summarise_download(lesson)
    except JobPending as pending:
        return describe_progress(lesson, "encode", pending.queue_position)
    except InputError as error:
        return Status(escape_markdown(error.sentence(lesson.language)))
    before, after = summary.original_byte_count or 1, summary.byte_count
    sizes = lesson.translate("bytes", before=before, after=after, share=after / before)
    kind = "exact" if summary.is_exact else "quality" if summary.error else "converted"
    quality = lesson.translate(f"outcome.{kind}", count=count, quality=compute_psnr(summary.error))
    notes = join_sentences([note.sentence(lesson.language) for note in summary.notes], lesson.language)
    return Status(f"{sizes}  \n{quality}\n\n{escape_markdown(notes)}".strip())
