"""Metadata from parsing a table, stored in the DataFrame's `attrs`."""

import re
from dataclasses import dataclass, field

import pandas as pd

from ..utils.note import Note


@dataclass
class TableMetadata:
    notes: list[Note] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    # Numeric or date columns left as text because of invalid cells. Each note cites the first.
    invalid_columns: dict[str, Note] = field(default_factory=dict)
    coerced_columns: dict[str, Note] = field(default_factory=dict)  # the same, with those cells missing
    header_row: int = 0  # 1-based, or 0 if there is no header
    utc_offsets: set[int] = field(default_factory=set)  # in seconds, of the timestamps that have one
    formula_note: Note | None = None  # set if formulas have no results, and so read as empty cells


def get_metadata(table: pd.DataFrame) -> TableMetadata:
    return table.attrs.get("metadata") or TableMetadata()


def get_column_title(table: pd.DataFrame, name: str) -> str:
    """Return the column's `name`, followed by its unit unless the name already includes it."""
    unit = get_metadata(table).units.get(name, "")
    has_unit = re.search(re.sub(r"^(?=\w)|(?<=\w)$", r"\\b", re.escape(unit)), name)
    return name if has_unit else f"{name} ({unit})"


def notes(table: pd.DataFrame) -> list[Note]:
    """Return the notes on how `table` was read, such as skipped rows and invalid cells."""
    metadata = get_metadata(table)
    column_notes = [*metadata.invalid_columns.values(), *metadata.coerced_columns.values()]
    return [*filter(None, [metadata.formula_note]), *metadata.notes, *column_notes]
