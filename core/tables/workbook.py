"""Reading of XLSX workbooks with calamine, into the same string grid as a text file."""

import datetime
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from xml.etree.ElementTree import ParseError

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import InputError
from .cells import Cells, truncate_text
from .formulas import check_formula_results
from .grid import Grid, build_grid
from .workbook_guard import check_archive, check_sheet

_CORRUPTION_ERRORS = (
    CalamineError, zipfile.BadZipFile, zlib.error, ParseError,
    LookupError, ValueError, OverflowError, EOFError, OSError, RuntimeError,
)  # fmt: skip


def is_workbook(data: bytes) -> bool:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("table.legacy_workbook")
    return data.startswith(b"PK\x03\x04")


def list_sheets(data: bytes) -> list[str]:
    with _open_workbook(data) as (_, workbook):
        return _list_visible_sheets(workbook)


def read_workbook(data: bytes, sheet: str | None) -> Grid:
    """Read `sheet` or, if it is None, the first visible sheet with at least two rows and two columns."""
    with _open_workbook(data) as (archive, workbook):
        if sheet is not None and sheet not in workbook.sheet_names:
            raise InputError("table.no_such_sheet", sheet=truncate_text(str(sheet)))
        selected = None
        for name in _list_visible_sheets(workbook)[:20] if sheet is None else [sheet]:
            check_sheet(archive, name)
            worksheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if worksheet.height > 1 and worksheet.width > 1:
                selected = worksheet
                break
            if worksheet.height and (selected is None or worksheet.height > selected.height):
                selected = worksheet
        if selected is None:
            raise InputError("table.empty")
        grid = build_grid(selected.iter_rows(), _to_cells, None)
        return replace(grid, formula_note=check_formula_results(archive, selected.name))


@contextmanager
def _open_workbook(data: bytes) -> Iterator[tuple[zipfile.ZipFile, CalamineWorkbook]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_archive(archive)
            with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
                yield archive, workbook
    except InputError:
        raise
    except BaseException as error:
        # calamine's PanicException does not derive from Exception, and cannot be imported.
        if isinstance(error, _CORRUPTION_ERRORS) or type(error).__name__ == "PanicException":
            raise InputError("table.damaged_workbook") from error
        raise


def _list_visible_sheets(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _to_cells(values: Sequence[object]) -> Cells:
    types = set(map(type, values))
    if types == {str}:
        return pa.array(values, pa.string())
    if types == {datetime.date}:
        return pa.array(values, pa.date32()).cast(pa.string())
    floats = values if types == {float} else [value if type(value) is float else None for value in values]
    numbers = pa.array(floats, pa.float64()).cast(pa.string())
    # A stored 1.234 is unambiguous, so write it as 1.2340, which cannot be read as 1234.
    point = pc.find_substring(numbers, ".")
    is_ambiguous = pc.and_(pc.greater(point, 0), pc.equal(pc.subtract(pc.binary_length(numbers), point), 4))
    numbers = pc.if_else(is_ambiguous, pc.binary_join_element_wise(numbers, "0", ""), numbers)
    if types == {float}:
        return numbers
    texts = pa.array([None if type(value) is float else str(value) for value in values], pa.string())
    return pc.coalesce(numbers, texts)
