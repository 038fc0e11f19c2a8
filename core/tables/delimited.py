"""Delimiter detection and row splitting for text files and pasted cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from ..errors import InputError
from . import limits
from .dates import is_number_or_date
from .grid import Grid, build_grid

_BINARY = re.compile("[\x01-\x08\x0e-\x19]")
_JSON_OR_MARKUP = re.compile(r'(?i)\s*(\{\s*["}\\]|\[\s*([]["{]|-?[\d.]+\s*,)|<(\?xml|!doctype|html))')
_SEPARATORS = "\t;|, "  # in order of preference on a tie
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 120, 200_000


def read_delimited(text: str) -> Grid:
    if len(_BINARY.findall(text, 0, 2_000)) > 3 or text.startswith("%PDF"):
        raise InputError("table.not_text")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if _JSON_OR_MARKUP.match(text):
        raise InputError("table.not_a_table")
    if declared := re.match(r'"?sep=([^\r\n"])"?(?=[\r\n])', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _detect_separator(text)
    return build_grid(_iter_rows(text, separator), partial(pa.array, type=pa.string()), separator)


def _split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (" ".join(line.removeprefix("#").split()) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _iter_lines(text: str, separator: str) -> Iterator[str]:
    for line in io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8"):  # StringIO needs 4× the memory
        # Splitting a line this long could itself exhaust memory.
        if len(line) > _SAMPLE_CHARACTERS and line.count(separator) > 100 * limits.MAX_COLUMNS:
            raise limits.create_column_limit_error()
        yield line


def _iter_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Yield the rows. A sentinel empty line is appended, which only an unclosed quote would consume."""
    row_number = 0
    row: list[str] = []
    try:
        for row in _split_lines(chain(_iter_lines(text, separator), ["\n"]), separator):
            row_number += 1
            if len(row) > limits.MAX_COLUMNS:
                raise limits.create_column_limit_error()
            yield row
    except csv.Error:
        raise InputError("table.unterminated_cell", row=row_number + 1) from None
    if row:
        raise InputError("table.unterminated_cell", row=row_number)


def _detect_separator(text: str) -> str:
    """Return the separator that gives the most rows of equal length and the most plausible cells.

    `csv.Sniffer` only counts characters, so a title or decimal commas mislead it.
    """
    sample = text.lstrip()[:_SAMPLE_CHARACTERS].splitlines(keepends=True)
    lines = list(islice((line for line in sample if line.strip()), _SAMPLE_LINES))
    if _is_one_column([line.strip() for line in lines]):
        return "\t"
    separator = max(_SEPARATORS, key=lambda separator: _score_separator(lines, separator))
    if _is_prose(lines, separator):
        raise InputError("table.not_a_table")
    return separator


def _is_prose(lines: list[str], separator: str) -> bool:
    """Return whether `lines` have few numbers or dates, and no equal-length rows of short cells."""
    rows = _parse_sample(lines, separator)
    cells = [cell.strip() for row in rows for cell in row[:100]]
    if not any(cells) or (value_count := is_number_or_date(pa.array(cells)).sum()) >= 0.15 * len(cells):
        return False
    width, row_count = Counter(map(len, rows)).most_common(1)[0]
    is_regular = width > 1 and (
        row_count > max(0.8 * len(rows), 2) if separator == " " else 2 * row_count > len(rows)
    )
    return not (
        is_regular and (2 * value_count >= row_count or np.median([len(cell) for cell in cells]) < 20)
    )


def _parse_sample(lines: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(_split_lines(lines, separator))
    return rows


def _is_one_column(lines: list[str]) -> bool:
    """Return whether `lines` are a header above values that contain separators, such as 1,5 or Jan 2024."""
    if len(lines) < 2 or re.search("[\t;|,]", lines[0]) or (" " in lines[0] and " " in lines[1]):
        return False
    is_value_line = is_number_or_date(pa.array(lines))
    return bool(is_value_line[1:].all() and not is_value_line[0])


def _score_separator(lines: list[str], separator: str) -> float:
    rows = [row for row in _parse_sample(lines, separator) if len(row) > 1]
    if not rows or 4 * len(rows) < len(lines) - 20:
        return 0
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    regular_rows = [row[:30] for row in rows if len(row) == width]
    cells = [cell.strip() for row in regular_rows for cell in row]
    cell_scores = [
        1 if is_value else 0.1 if re.search('[\t;|,"]', cell) else 0.5
        for cell, is_value in zip(cells, is_number_or_date(pa.array(cells)), strict=True)
    ]
    # Spaces also separate words, so their score is discounted.
    return len(regular_rows) * sum(cell_scores) / len(cell_scores) * (0.6 if separator == " " else 1)
