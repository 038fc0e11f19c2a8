"""Content blocks that a panel yields for a lesson and its current step, and that the front end renders."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct
from numpy.typing import ArrayLike

from ..board.charts import Chart


class PlainBlock(Struct, tag_field="kind", tag=str.lower):
    """A block that is serialised to the browser unchanged."""


class Aside(PlainBlock):
    """Markdown in small print."""

    text: str


class Caution(PlainBlock):
    text: str


class Formula(PlainBlock):
    latex: str


class Code(PlainBlock):
    text: str


class ProgressBar(PlainBlock):
    """A labelled bar, filled to `fraction` (0–1)."""

    fraction: float
    label: str


class ImageInput(PlainBlock, tag="image_input"):
    """A button for a visitor's own image, which can also be dropped or pasted anywhere on the page."""

    label: str
    drop_label: str
    max_pixels: int | None  # if set, the browser decodes the file and downscales it to this


class Status(PlainBlock):
    """Markdown in small print. While `is_pending`, the page polls for the result that replaces it."""

    text: str
    is_pending: bool = False


class ImageComparison(PlainBlock, tag="image_comparison"):
    """Two images of one `size` (width, height), as data URLs, with a divider between them."""

    size: tuple[int, int]
    images: Sequence[str]
    names: Sequence[str]
    labels: Mapping[str, str]
    version: str  # changes with the images


class Swatches(PlainBlock):
    """Colours by hex code, each with a label."""

    labels: Sequence[tuple[str, str]]


class ColourScale(PlainBlock, tag="colour_scale"):
    """A gradient through the hex `codes`, between the labels of its two ends."""

    codes: Sequence[str]
    low: str
    high: str


@dataclass(frozen=True)
class DataTable:
    """A scrollable table."""

    columns: Mapping[str, ArrayLike]


@dataclass(frozen=True)
class Controls:
    """A row of widgets for the settings `names`, whose `location` is "panel"."""

    names: Sequence[str]


@dataclass(frozen=True)
class TextEditor:
    """An input for the state's `text`, with `examples` by title."""

    text: str
    examples: Mapping[str, str]
    key_prefix: str  # of the catalogue keys for its labels


class RenderJob(Struct):
    format: str
    data: dict[str, Any]


@dataclass(frozen=True)
class Download:
    label: str
    create_content: Callable[[], bytes | str]
    file_name: str
    primary: bool = False


@dataclass(frozen=True)
class Columns:
    columns: Sequence[Iterable[Block]]
    widths: Sequence[int] | None = None


# A string is Markdown.
Block = str | PlainBlock | DataTable | Chart | Controls | TextEditor | Download | Columns
Panel = Callable[[Any, Any], Iterable[Block]]


def format_markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a right-aligned Markdown table."""
    alignment = ["--:"] * len(headings)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, alignment, *rows])


def escape_markdown(text: str) -> str:
    """Escape `text` so that Markdown renders it verbatim. All user-supplied text must pass through here."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    # URLs and :emoji: codes are matched after unescaping, so a word joiner (U+2060) breaks them up.
    return re.sub(r"(\\[:@]|(?i:www)(?=\\\.))", "\\1\u2060", escaped)
