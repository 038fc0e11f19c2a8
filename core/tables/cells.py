"""Vectorised string operations on a column of cells, held as an Arrow array."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Cells = pa.StringArray
Mask = NDArray[np.bool_]

JAPANESE_CHARACTER = re.compile("[ぁ-ヿ一-鿿]")
_MISSING_MARKERS = r"""- -- --- – — − ー . .. ... ? -nan na n/a n.a. <na> nan nat null none nil missing \n
    #n/a #div/0! #value! #ref! #name? #num! #null! #nv #wert! tbd tbc tba 欠損 欠測 不明 なし 未定"""
_MISSING_VALUES = pa.array(["", *_MISSING_MARKERS.split()])


def strip_cells(cells: Cells) -> Cells:
    """Strip leading and trailing whitespace and invisible characters from each cell."""
    return pc.utf8_trim(cells, " \t\r\n\0\xa0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff")


def normalise_cells(cells: Cells) -> Cells:
    """Apply NFKC normalisation, which maps full-width digits and special spaces to ASCII."""
    return cells if pc.all(pc.string_is_ascii(cells)).as_py() else pc.utf8_normalize(cells, "NFKC")


def is_missing(cells: Cells) -> Mask:
    return to_mask(pc.is_in(pc.ascii_lower(cells), _MISSING_VALUES))


def is_filled(cells: Cells) -> Mask:
    return to_mask(pc.not_equal(cells, ""))


def match_pattern(cells: Cells, pattern: str) -> Mask:
    """Return a mask of the cells that fully match `pattern`. Arrow's RE2 engine runs in linear time."""
    return to_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def to_mask(flags: pa.BooleanArray) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def get_first_cell(cells: Cells, mask: Mask) -> str:
    """Return the first cell selected by `mask`, truncated for use in a message."""
    return truncate_text(cells[int(mask.argmax())].as_py())


def truncate_text(text: str, max_length: int = 40) -> str:
    """Collapse whitespace, and truncate `text` to `max_length` characters, ellipsis included."""
    text = " ".join(text.split())
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
