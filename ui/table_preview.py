"""The first rows of a user's table, as it was read."""

from typing import Any

import pandas as pd
import streamlit as st

from core import tables
from core.lessons.blocks import escape_markdown
from core.session.own_data.table import File
from core.tables.metadata import get_metadata
from core.utils.note import Note

from .language import get_language, translate

MAX_ROWS, MAX_COLUMNS = 100, 40


def format_notes(notes: list[Note]) -> str:
    """Return `notes` as Markdown, with the user's own text escaped."""
    return " ".join(escape_markdown(note.sentence(get_language())) for note in notes)


def show_preview(file: File, frame: pd.DataFrame) -> None:
    size = {"rows": len(frame), "columns": frame.shape[1]}
    title = (
        translate("upload.paste_title", **size)
        if file.name is None
        else translate("upload.file_title", name=file.name, **size)
    )
    st.markdown(f"**{escape_markdown(title)}**")
    head = frame.iloc[:MAX_ROWS, :MAX_COLUMNS]
    # Streamlit reserves some column names, so the user's names are used only as labels.
    columns = {f"column {index}": column for index, (_, column) in enumerate(head.items())}
    st.dataframe(
        pd.DataFrame({key: column.array for key, column in columns.items()}),
        height=280,
        hide_index=True,
        column_config={key: _configure_column(column) for key, column in columns.items()},
        placeholder="",
    )
    notes = [note for note in tables.notes(frame) if note is not get_metadata(frame).formula_note]
    if head.shape != frame.shape:
        notes.insert(0, Note("upload.preview", {"rows": len(head), "columns": head.shape[1]}))
    if notes:
        st.caption(format_notes(notes))


def _configure_column(column: pd.Series) -> Any:
    """Return a column configuration that shows all digits, and times only if any date has one."""
    label = str(column.name)
    if column.dtype.kind == "M":
        has_times = (column.dropna() != column.dropna().dt.normalize()).any()
        return st.column_config.DatetimeColumn(label, format="YYYY-MM-DD" + " HH:mm:ss" * bool(has_times))
    if column.dtype.kind in "fiu":
        return st.column_config.NumberColumn(label, format="%.15g")
    return st.column_config.TextColumn(label)
