"""Text columns, with variant spellings of a label merged."""

import re
import unicodedata

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import Cells

_MAX_LABELS = 1_000  # a column with more distinct values holds names or free text
_ANSI_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # left by copying from a terminal
_GENOTYPE = re.compile(r"(?i)(?:([a-z])\1)+")  # only case distinguishes AA, Aa and aa


def read_labels(cells: Cells) -> pd.Series:
    """Return `cells` as strings, with variants such as "Spam", "SPAM" and "spam." set to the commonest."""
    counts = cells.value_counts()
    if len(counts) <= _MAX_LABELS:
        texts, frequencies = (field.to_pylist() for field in counts.flatten())
        canonical: dict[str, str] = {}
        for text, _ in sorted(
            zip(texts, frequencies, strict=True), key=lambda pair: (-pair[1], _count_irregularities(pair[0]))
        ):
            canonical.setdefault(_get_label_key(text), _clean_label(text))
        unified = pa.array([canonical[_get_label_key(text)] for text in texts], pa.string())
        cells = unified.take(pc.index_in(cells, counts.field("values")))
    return pd.Series(pc.if_else(pc.equal(cells, ""), None, cells), dtype="str")


def _clean_label(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_ANSI_COLOUR_CODE.sub("", text).split()))


def _count_irregularities(text: str) -> int:
    return text[1:].isupper() + text.endswith(".") + (not unicodedata.is_normalized("NFKC", text))


def _get_label_key(text: str) -> str:
    key = unicodedata.normalize("NFKC", _clean_label(text)).removesuffix(".") or text
    return key if _GENOTYPE.fullmatch(key) else key.casefold()
