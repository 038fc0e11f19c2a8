"""The part of a lesson's state that describes an imported table. It needs no pandas."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

ALL_ROWS = 0  # no row has this id
REMOVED = -1  # no column has this index


class Cell(NamedTuple):
    """A cell's address, which is independent of the column selection, encoding and header row."""

    sheet: str | None
    row_id: int | str  # see `ParsedTable.row_ids`; a drawn point has a string
    column_index: int  # or REMOVED, for the removal of the row


class CellEdit(NamedTuple):
    value: int | float | str  # a coordinate, a label, or an int index among the classes added on the board
    group_name: str  # of the dataset group in which the edit was made


@dataclass(frozen=True, eq=False)
class TableEdits:
    cells: Mapping[Cell, CellEdit] = field(default_factory=dict)


NO_EDITS = TableEdits()


@dataclass(frozen=True, eq=False)
class File:
    name: str | None  # pasted cells have none
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Table:
    file: File
    options: Mapping[str, Any] = field(default_factory=dict)  # the parser's options, such as the sheet
    selection: Mapping[str, Any] = field(
        default_factory=dict
    )  # the selected columns and classes; the rest are guessed
    is_loaded: bool = False  # the state's points came from these options and this selection
    is_labelled: bool = False  # and only from the rows that have a selected label
    edits: TableEdits = NO_EDITS  # those in the point set's base; the point set holds later ones
    last_loaded: Table | None = None  # while not `is_loaded`: the version that the points came from

    @property
    def loaded_version(self) -> Table | None:
        """The version that produced the state's points, or None if those are not from this file."""
        return self if self.is_loaded else self.last_loaded
