"""Checks that reject a small workbook that would exhaust memory, before calamine opens it.

calamine allocates a sheet as a dense rectangle, and copies a shared string into every cell that uses it. A
failed allocation there aborts the process.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from ..errors import InputError
from . import limits

_TAG = rb"<(?:\w{1,20}:)?"
_REFERENCE = rb"""[^<>]*?\sr\s*=\s*["']"""
_ADDRESSED_CELL = re.compile(_TAG + rb"c(?=\s)" + _REFERENCE + rb"([A-Za-z]++)(\d{1,12})[^<>]*+(?<!/)>")
_UNADDRESSED_CELL = re.compile(_TAG + rb"c(?=[\s>/])(?!" + _REFERENCE + rb")")
_ROW = re.compile(_TAG + rb"row(?=[\s>/])(?:" + _REFERENCE + rb"(\d{1,12}))?")
_SHARED_STRING_REFERENCE = re.compile(
    rb"""t\s*=\s*["']s["'][^<>]*>\s*(?:<[^<>]*f[^<>]*>[^<>]*){0,2}""" + _TAG + rb"v[^<>]*>\s*(\d{1,9})"
)
# Most sheets lie within A1:L299999. That range is safe to allocate, and fast to check.
_OUTLYING_CELL = re.compile(rb'c(?<=[<:]c)(?! r="[A-L][12]?\d{1,5}")[\s>/]')
_MAX_SHORT_STRING_BYTES = 60  # a copy of such a string is little larger than the cell's XML
_BLOCK_BYTES = 2**22


def check_archive(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > limits.get_max_uncompressed_bytes():
        raise _create_uncompressed_size_error()
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError("table.not_xlsx")
    for block in iter_blocks(archive, "sharedStrings.xml"):
        counts = re.findall(rb"""uniqueCount\s*=\s*["']\+?(\d{1,30})""", block)
        if any(int(count) > limits.get_max_cells() for count in counts):
            raise _create_uncompressed_size_error()


def check_sheet(archive: ZipFile, name: str) -> None:
    file_name = get_sheet_file_name(archive, name)
    if any(map(_OUTLYING_CELL.search, iter_blocks(archive, file_name))):
        _check_extent(iter_blocks(archive, file_name))
    string_sizes = _measure_shared_strings(archive)
    if max(string_sizes, default=0) > _MAX_SHORT_STRING_BYTES:
        blocks = iter_blocks(archive, file_name)
        indices = (int(index) for block in blocks for index in _SHARED_STRING_REFERENCE.findall(block))
        if sum(string_sizes[index] for index in indices) > limits.get_max_uncompressed_bytes():
            raise _create_uncompressed_size_error()


def _check_extent(blocks: Iterator[bytes]) -> None:
    limit_values = {
        "max_rows": limits.get_max_rows(),
        "max_columns": limits.MAX_COLUMNS,
        "max_cells": limits.get_max_cells(),
    }
    row_count = column_count = row_number = 0
    for block in blocks:
        if addresses := _ADDRESSED_CELL.findall(block):
            letters, numbers = map(set, zip(*addresses, strict=True))
            row_count = max(row_count, *map(int, numbers))
            column_count = max(column_count, *map(_parse_column_number, letters))
        if _UNADDRESSED_CELL.search(block):  # such a cell follows the previous one
            parts = _ROW.split(block)
            for number in parts[1::2]:
                row_number = int(number) if number else row_number + 1
                row_count = max(row_count, row_number)
            column_count = max(column_count, *(len(_UNADDRESSED_CELL.findall(part)) for part in parts[::2]))
        if limits.find_size_error(row_count, column_count):
            raise InputError("table.sheet_too_large", rows=row_count, columns=column_count, **limit_values)


def iter_blocks(archive: ZipFile, file_name: str) -> Iterator[bytes]:
    """Yield the members named `file_name`, in blocks that end at a row or shared-string boundary."""
    for member in archive.infolist():
        if PurePosixPath(member.filename.replace("\\", "/")).name.lower() == file_name.lower():
            with archive.open(member) as part:
                remainder = b""
                while block := part.read(_BLOCK_BYTES):
                    block = remainder + block
                    end = max(block.rfind(b"row>"), block.rfind(b"si>") - 1) + 4
                    if end < 4 and len(block) > 2 * _BLOCK_BYTES:
                        raise _create_uncompressed_size_error()
                    end = end if end >= 4 else 0
                    yield block[:end]
                    remainder = block[end:]
                yield remainder


def get_sheet_file_name(archive: ZipFile, sheet: str) -> str:
    entries = ElementTree.fromstring(b"".join(iter_blocks(archive, "workbook.xml"))).iterfind(".//{*}sheet")
    ids = {
        entry.get("name"): value for entry in entries for key, value in entry.items() if key.endswith("}id")
    }
    relationships = ElementTree.fromstring(b"".join(iter_blocks(archive, "workbook.xml.rels")))
    targets = {element.get("Id"): element.get("Target", "") for element in relationships}
    return PurePosixPath(targets[ids[sheet]]).name


def _measure_shared_strings(archive: ZipFile) -> list[int]:
    sizes: list[int] = []
    for block in iter_blocks(archive, "sharedStrings.xml"):
        sizes += map(len, re.split(_TAG + rb"si(?=[\s>/])", block)[1:])
        if len(sizes) > limits.get_max_cells():
            raise _create_uncompressed_size_error()
    return sizes


def _parse_column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**position for position, letter in enumerate(reversed(letters[:7].upper())))


def _create_uncompressed_size_error() -> InputError:
    megabytes = limits.get_max_uncompressed_bytes() / limits.MEGABYTE
    return InputError("table.uncompressed_too_large", megabytes=megabytes)
