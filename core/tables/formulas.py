"""Detection of formulas without cached results, as in a workbook that no spreadsheet has saved."""

import re
from collections import Counter
from zipfile import ZipFile

from ..errors import InputError
from ..utils.note import Note
from .workbook_guard import get_sheet_file_name, iter_blocks

_FORMULA = re.compile(
    rb"<(?:\w+:)?c\s([^<>]*)>\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*>[^<]*</[^<>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_ANY_FORMULA = re.compile(rb"f(?<=[<:]f)[\s>/]")


def check_formula_results(archive: ZipFile, sheet: str) -> Note | None:
    """Return a note if `sheet` has formulas without results. Raise if all results are a placeholder 0."""
    results: Counter[bytes] = Counter()
    for block in filter(_ANY_FORMULA.search, iter_blocks(archive, get_sheet_file_name(archive, sheet))):
        # A calculated string result may be empty.
        results.update(b"text" if b'"str"' in tag else value[:2] for tag, value in _FORMULA.findall(block))
    empty_count, zero_count = results.pop(b"", 0), results.pop(b"0", 0)
    if zero_count and not results and b'fullCalcOnLoad="1"' in b"".join(iter_blocks(archive, "workbook.xml")):
        raise InputError("table.uncalculated", count=zero_count + empty_count)
    return Note("table.uncalculated", {"count": empty_count}) if empty_count else None
