"""The dialog that reads a user's table, and puts the selected columns on a lesson's board."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from core import tables
from core.errors import InputError
from core.frontend.handler import RequestHandler
from core.lessons.blocks import escape_markdown
from core.session.own_data import table_import
from core.session.own_data.parsed_table import CLASS_KEYS, ColumnSelection, ParsedTable
from core.session.own_data.row_edits import apply_edits
from core.session.own_data.table import File, Table
from core.session.workspace import LessonController
from core.tables.encodings import CODE_PAGES
from core.tables.limits import MEGABYTE
from core.tables.metadata import get_metadata
from core.utils.note import Note
from core.utils.timezones import list_timezones

from . import language
from .language import show_error, translate
from .table_preview import format_notes, show_preview
from .widget_keys import bind_value

type Task = Callable[..., object]  # takes a LessonController first

MAX_HEADER_ROW = 2**20  # a spreadsheet's last row


@dataclass
class ImportState:
    """The dialog's state. Callbacks queue a `task`, which runs under the handler's lock with a spinner."""

    task: Task | None = None
    outcome: object = None  # of the last task; an InputError or a Note is shown
    outcome_state_id: str = ""  # of the lesson state that `outcome` refers to
    source_count: int = 0  # files and pastes so far; incrementing it resets both widgets


def show_dialog(handler: RequestHandler, lesson: str) -> None:
    def close_dialog() -> None:
        st.session_state.pop("importing_page", None)

    @st.dialog(translate("lesson.panel.data"), width="medium", position="right", on_dismiss=close_dialog)
    def show_content() -> None:
        with handler.lock:
            _show_form(handler.session.workspace.get_controller(lesson))
        if st.button(translate("upload.done"), type="primary"):
            close_dialog()
            st.rerun()

    show_content()


def _get_import_state() -> ImportState:
    return st.session_state.setdefault("import_state", ImportState())


def _schedule_task(function: Task, *arguments: object) -> None:
    """Schedule `function(controller, *arguments)` for the dialog's next run."""
    _get_import_state().task = lambda controller: function(controller, *arguments)


def _show_form(controller: LessonController) -> None:
    state = _get_import_state()
    _show_sources(state)
    if state.task:
        _run_task(controller, state, state.task)
    if state.outcome_state_id == controller.state.id:
        if isinstance(state.outcome, InputError):
            show_error(state.outcome)
        elif isinstance(state.outcome, Note):
            st.info(format_notes([state.outcome]))
    _show_shared_table(controller)
    if (table := controller.state.table) is None:
        return
    try:
        parsed = table_import.get_parsed_table(controller, table)
        _show_reader_options(table, parsed)
        if parsed.frame is not None:
            _show_columns(controller, table, parsed)
            show_preview(table.file, parsed.frame)
    except InputError as error:  # a file that came back from the browser may be unreadable
        show_error(error)


def _run_task(controller: LessonController, state: ImportState, task: Task) -> None:
    with st.spinner(translate("upload.reading")):
        try:
            state.outcome = task(controller)
            controller.dismiss_notice()
        except InputError as error:
            state.outcome = error.copy_without_traceback()
        state.task, state.outcome_state_id = None, controller.state.id
        st.session_state.import_count = st.session_state.get("import_count", 0) + 1
    st.rerun()  # the new count makes the front end refresh


def _show_sources(state: ImportState) -> None:
    file_key, paste_key = f"upload-file-{state.source_count}", f"upload-paste-{state.source_count}"

    def receive_file(controller: LessonController, file: File | None) -> Note | None:
        if file is None:  # it was sent to a server that has since stopped
            raise InputError("app.lost_upload")
        # A rejected file is dropped, but pasted cells stay so that they can be corrected.
        state.source_count += file.name is not None
        timezone = st.context.timezone if st.context.timezone in list_timezones() else "UTC"
        note = table_import.import_file(controller, file, timezone)
        table = controller.state.table
        state.source_count += file.name is None and table is not None and table.is_loaded
        return note

    def handle_upload() -> None:
        state.outcome = None
        if file := st.session_state[file_key]:
            _schedule_task(receive_file, File(file.name, file.getvalue()) if hasattr(file, "name") else None)

    def handle_paste() -> None:
        if cells := st.session_state[paste_key]:
            _schedule_task(receive_file, File(None, cells.encode()))

    # The uploader gets no size limit: its megabyte varies by system, and it cannot say why it rejects a file.
    label = translate("upload.file", rows=tables.get_max_rows(), megabytes=tables.get_max_bytes() / MEGABYTE)
    st.file_uploader(label, key=file_key, on_change=handle_upload)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.text_area(translate("upload.paste"), height=68, key=paste_key, on_change=handle_paste)
        st.button(translate("upload.read"))  # the text area submits its value on blur


def _show_shared_table(controller: LessonController) -> None:
    """Show a button that loads the table from another lesson's board."""
    if (source := table_import.find_importable_state(controller)) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        values = {"count": len(source.point_set), "lesson": translate(f"{source.lesson}.title")}
        st.markdown(format_notes([Note("upload.importable", values)]), width="stretch")
        arguments = table_import.import_from_state, source
        st.button(translate("upload.load"), type="primary", on_click=_schedule_task, args=arguments)


def _show_widget(
    widget: Callable[..., Any], task: Task, name: str, label: str, value: object, **options: Any
) -> None:
    """Show `value` in `widget`. A change schedules `task(controller, name, new_value)`."""
    if isinstance(value, list):
        options["default"] = value
    elif "options" in options:
        options["index"] = options["options"].index(value) if value in options["options"] else None
    else:
        options["value"] = value
    key = f"upload-{task.__name__}-{name}-{language.get_language()}"
    widget(label, **bind_value(key, value, partial(_schedule_task, task, name)), **options)


def _show_reader_options(table: Table, parsed: ParsedTable) -> None:
    def show_field(
        widget: Callable[..., Any], name: str, value: object, label: str = "", **options: Any
    ) -> None:
        _show_widget(
            widget, table_import.set_option, name, label or translate(f"upload.{name}"), value, **options
        )

    with st.container(horizontal=True):
        if len(parsed.sheets) > 1:
            show_field(st.selectbox, "sheet", parsed.sheet, options=parsed.sheets, width=320)
        if parsed.header_row is not None:
            limits = {"min_value": 0, "max_value": MAX_HEADER_ROW}
            show_field(st.number_input, "header_row", parsed.header_row, "", width=200, **limits)
        if parsed.frame is not None and get_metadata(parsed.frame).utc_offsets:
            as_written = translate("upload.as_written")
            zones = {"options": ["", *list_timezones()], "format_func": lambda zone: zone or as_written}
            timezone = parsed.type_options["timezone"] or ""
            show_field(st.selectbox, "timezone", timezone, "", width=320, **zones)
    if parsed.encoding:
        names = {code: translate(f"upload.encodings.{code}") for code in CODE_PAGES}
        show_field(
            st.selectbox, "encoding", parsed.encoding, options=list(names), format_func=names.__getitem__
        )
    for name, ambiguity in parsed.ambiguities.items():
        select = partial(st.selectbox, placeholder=translate("upload.choose"))
        widget = select if len(ambiguity.choices) > 2 else partial(st.radio, horizontal=True)
        describe = partial(ambiguity.describe_choice, language=language.get_language())
        question = escape_markdown(ambiguity.sentence(language.get_language()))
        show_field(
            widget, name, table.options.get(name), question, options=ambiguity.choices, format_func=describe
        )
    if parsed.error:
        show_error(parsed.error)


def _show_columns(controller: LessonController, table: Table, parsed: ParsedTable) -> None:
    is_labelled = controller.lesson_class.dataset_group.is_labelled
    try:
        _show_column_pickers(parsed, parsed.resolve_selection(table.selection, is_labelled), is_labelled)
        _show_summary(controller, table, parsed, table.is_labelled if table.is_loaded else is_labelled)
    except InputError as error:
        show_error(error)


def _show_column_pickers(parsed: ParsedTable, selection: ColumnSelection, is_labelled: bool) -> None:
    def show_field(name: str, columns: list[str], **options: Any) -> None:
        label, value = translate(f"upload.{name}"), getattr(selection, name)
        _show_widget(st.selectbox, table_import.set_selection, name, label, value, options=columns, **options)

    with st.container(horizontal=True):
        for axis in ("x", "y"):
            show_field(axis, tables.get_plottable_columns(parsed.frame))
        if is_labelled and parsed.label_columns:
            show_field("label", parsed.label_columns, placeholder=translate("app.none"))
    if selection.label is not None:
        labels = list(tables.count_labels(parsed.frame, selection.label))
        groups = selection.classes + [[]] * (len(selection.classes) < len(labels))
        options = {"options": labels, "placeholder": translate("app.none"), "select_all": False, "width": 220}
        with st.container(horizontal=True):
            for number, (name, group) in enumerate(zip(CLASS_KEYS, groups, strict=False), 1):
                title = translate("upload.class_labels", number=number)
                _show_widget(st.multiselect, table_import.set_selection, name, title, group, **options)
    # Offer to exclude rows with text, such as "absent" or "closed", in a selected column.
    for column in dict.fromkeys((selection.x, selection.y)):
        if note := parsed.invalid_cell_notes.get(column):
            label = format_notes([Note("upload.leave_out", note.values)])
            is_excluded = column in parsed.type_options["leave_out"]
            _show_widget(st.checkbox, table_import.set_row_exclusion, column, label, is_excluded)


def _show_summary(controller: LessonController, table: Table, parsed: ParsedTable, is_labelled: bool) -> None:
    """Show how many points the selected columns give. Raise InputError if they give none."""
    points, point_set = parsed.get_points(table.selection, is_labelled), controller.state.point_set
    count = Note("upload.loaded", {"count": len(point_set) - point_set.drawn_count})
    st.markdown(format_notes([count, *points.notes, *[Note("upload.dates_as_y")] * points.y.is_date]))
    if (
        table.is_loaded
        and table.edits.cells
        and (hidden_count := apply_edits(parsed, table).incomplete_count)
    ):
        st.info(format_notes([Note("upload.incomplete_points", {"count": hidden_count})]))
    if warning := get_metadata(parsed.frame).formula_note:
        st.warning(format_notes([warning]))
