"""CSV output that spreadsheets open correctly, with formula injection escaped."""

import csv
import io
import re
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?%?")
# A spreadsheet that splits at semicolons or tabs starts a new cell there, even inside quotes.
_INNER_FORMULA = re.compile(r'([;\t\r\n])(?=[ "]*[-+=@])')


def to_csv(columns: Mapping[str, ArrayLike]) -> bytes:
    """Return CSV bytes for `columns`, which maps headings to equal-length arrays of numbers, dates or text.

    The encoding is UTF-8 with a byte-order mark, which Excel needs to detect it. NaN, NaT and None become
    empty cells, and lone surrogates become "?".
    """
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_escape_formula, columns))
    writer.writerows(zip(*map(_format_column, columns.values()), strict=True))
    return buffer.getvalue().encode("utf-8-sig", errors="replace")


def deduplicate_names(names: Iterable[str]) -> list[str]:
    """Return `names`, with " (2)", " (3)", … appended to repeats."""
    unique_names: dict[str, None] = {}
    for name in names:
        candidate, suffix = name, 1
        while candidate in unique_names:
            suffix += 1
            candidate = f"{name} ({suffix})"
        unique_names[candidate] = None
    return list(unique_names)


def _format_column(column: ArrayLike) -> list[object]:
    values = np.asarray(column)
    if values.dtype.kind == "M":
        valid = values[~np.isnat(values)]
        exact_units = (unit for unit in ("D", "s") if (valid.astype(f"datetime64[{unit}]") == valid).all())
        unit = next(exact_units, "us")
        texts = values.astype(f"datetime64[{unit}]").astype(str).tolist()
        return ["" if text == "NaT" else text.replace("T", " ") for text in texts]
    cells = values.tolist()
    if values.dtype.kind in "fiub":
        return [cell if cell == cell else "" for cell in cells]
    formatted = {
        cell: "" if cell is None or cell != cell else _escape_formula(str(cell)) for cell in set(cells)
    }
    return [formatted[cell] for cell in cells]


def _escape_formula(text: str) -> str:
    """Prefix an apostrophe wherever a spreadsheet would evaluate `text` as a formula."""
    text = _INNER_FORMULA.sub(r"\1'", text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
