"""Entry points for reading a text file or an XLSX workbook."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import IO

import pandas as pd

from .. import checks
from ..errors import InputError
from ..utils.note import Note
from . import encodings, limits
from .columns import infer_column_types
from .delimited import read_delimited
from .joined_date import stack_cross_table
from .layout import TableBody, find_body
from .workbook import is_workbook, list_sheets, read_workbook

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]


def read_table(
    path_or_file: Source,
    *,
    sheet: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    year: int | None = None,
    encoding: str | None = None,
    leave_out: Collection[str] = (),
    header_row: int | None = None,
    timezone: str | None = None,
) -> pd.DataFrame:
    """Read a delimited text file or an XLSX workbook into a DataFrame of number, datetime and text columns.

    Parameters
    ----------
    path_or_file : path, bytes or file object
        A string is always a path, never content: pass pasted cells as `io.StringIO(text)`.
    sheet : str, optional
        A workbook's sheet. The default is the first visible one that holds a table.
    day_first, decimal, year : optional
        The options that resolve an `AmbiguousTable`. `decimal` is "." or ",".
    encoding : str, optional
        A text file's encoding. The default is to detect it.
    leave_out : collection of str
        Columns in which a cell that is not a number or a date is read as missing.
    header_row : int, optional
        The header's 1-based row in the file, or 0 for none. The default is to detect it.
    timezone : str, optional
        The IANA time zone to which times with a UTC offset are converted.

    Raises
    ------
    AmbiguousTable
        If a date or number format has several interpretations.
    InputError
        If the file is not a table, or exceeds a size limit.
    """
    if decimal not in (None, ".", ","):
        raise InputError("table.invalid_decimal", value=decimal)
    if year is not None and year is not False:
        year = checks.validate_integer("year", year, 1000, 2999)
    body = read_cells(path_or_file, sheet, encoding, header_row)
    columns = [leave_out] if isinstance(leave_out, str) else leave_out
    return infer_column_types(body, day_first, decimal, year, columns, timezone)


def read_cells(source: Source, sheet: str | None, encoding: str | None, header_row: int | None) -> TableBody:
    """Return the cells that `read_table` would parse, as strings, with their row numbers in the file."""
    data = _read_bytes(source)
    header_row = None if header_row is None else checks.validate_integer("header_row", header_row, 0)
    if is_workbook(data):
        return stack_cross_table(find_body(read_workbook(data, sheet), header_row))
    encoding = encoding or encodings.detect_encoding(data)
    checks.validate_choice("encoding", encoding, encodings.ENCODINGS)
    name = encodings.CODE_PAGES.get(encoding, encoding.upper())
    try:
        body = find_body(read_delimited(data.decode(encoding)), header_row)
    except UnicodeDecodeError as error:
        code = "table.not_text" if b"\0" in data and encoding != "utf-16" else "table.undecodable"
        raise InputError(code, encoding=name, byte=error.start + 1) from None
    if encoding in encodings.CODE_PAGES:
        body.metadata.notes.append(Note("table.legacy_encoding", {"encoding": name}))
    return stack_cross_table(body)


def sheet_names(path_or_file: Source) -> list[str]:
    """Return the names of a workbook's visible sheets, or an empty list for a text file."""
    data = _read_bytes(path_or_file)
    return list_sheets(data) if is_workbook(data) else []


def _read_bytes(source: Source) -> bytes:
    max_bytes = limits.get_max_bytes()
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return _read_bytes(file)
        except OSError as error:
            raise InputError("table.cannot_open", name=Path(source).name[:100]) from error
    if isinstance(source, bytes):
        data = source
    else:
        if source.seekable():
            source.seek(0)  # an upload is read again whenever an option changes
        content = source.read(max_bytes + 1)
        # Only a text stream can hold lone surrogates: the decoders of bytes reject them.
        data = content.encode(errors="replace") if isinstance(content, str) else content
    if len(data) > max_bytes:
        raise InputError("table.too_large", megabytes=max_bytes / limits.MEGABYTE)
    return data
