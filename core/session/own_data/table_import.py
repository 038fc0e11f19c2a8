"""Import of a table into a lesson. Each operation is one undo entry."""

from dataclasses import replace
from typing import Any

import numpy as np

from ... import tables
from ...errors import InputError
from ...utils.note import Note
from ..state import LessonState
from ..workspace import LessonController
from .parsed_table import ParsedTable
from .row_edits import apply_edits, collect_edits, merge_edits
from .table import NO_EDITS, File, Table, TableEdits

MAX_SHEETS = 20
NO_DATA_CODES = ("table.empty", "table.no_rows")
RENAMING_OPTIONS = ("sheet", "encoding", "header_row")  # they change the columns' names
FILE_OPTIONS = ("encoding", "browser_timezone", "timezone")  # they hold for every sheet and header row


def get_parsed_table(controller: LessonController, table: Table) -> ParsedTable:
    key = table.file, table.options
    return controller.workspace.table_cache.get(key, lambda: ParsedTable(*key))


def import_file(controller: LessonController, file: File, browser_timezone: str | None = None) -> Note | None:
    """Import the first usable sheet of `file`. Return a note if an unreadable sheet was skipped.

    If no sheet can give points, raise the most likely data sheet's error and leave the state unchanged.
    """
    failures = []
    sheets: list[str | None] = [*tables.sheet_names(file.content)[:MAX_SHEETS]]
    for sheet in sheets or [None]:
        options = {"sheet": sheet, "browser_timezone": browser_timezone}
        table = Table(file, {name: value for name, value in options.items() if value})
        parsed = get_parsed_table(controller, table)
        try:
            _check_usable(parsed, controller.lesson_class.dataset_group.is_labelled)
        except InputError as error:
            failures.append((_rank_sheet(parsed), sheet, error.copy_without_traceback()))
            continue
        _load_table(controller, table)
        skipped = [name for (is_unreadable, *_), name, _ in failures if is_unreadable]
        return Note("upload.sheet_skipped", {"skipped": skipped[0], "sheet": sheet}) if skipped else None
    raise max(failures, key=lambda failure: failure[0])[2]


def _check_usable(parsed: ParsedTable, is_labelled: bool) -> None:
    """Raise InputError unless `parsed` gives points, or could with other options or columns."""
    if parsed.error and not (parsed.encoding and parsed.error.code == "table.undecodable"):
        raise parsed.error
    if parsed.frame is None:
        return
    plottable_count = len(tables.get_plottable_columns(parsed.frame))
    if parsed.encoding and plottable_count < 2:  # Ј5 may be £5 in another encoding
        heads = (column[:100].astype(str) for _, column in parsed.frame.items())
        has_digits = [head.str.contains(r"\d").any() for head in heads]
        if sum(has_digits) > 1:
            return
    selection = parsed.resolve_selection({}, is_labelled)
    if is_labelled and selection.label is None:
        if not set(parsed.label_columns) - {selection.x, selection.y}:
            raise InputError("upload.no_label")
    elif plottable_count == 2 and not parsed.invalid_cell_notes:
        parsed.get_points({}, False)


def _rank_sheet(parsed: ParsedTable) -> tuple[bool, int, bool, bool]:
    """Return a sort key that ranks likely data sheets above covers, notes and blank sheets."""
    code = parsed.error.code if parsed.error else None
    if parsed.frame is None:
        return code not in NO_DATA_CODES, 0, False, code != "table.empty"
    return False, len(tables.get_plottable_columns(parsed.frame)), parsed.frame.shape[1] > 1, True


def set_option(controller: LessonController, keyword: str, value: object) -> None:
    """Set the parser option `keyword`. One of `RENAMING_OPTIONS` also resets the selection and edits."""
    if table := controller.state.table:
        if keyword in RENAMING_OPTIONS:
            keys = (*FILE_OPTIONS, "sheet", *["header_row"] * (keyword != "sheet"))
            table = Table(table.file, {key: table.options[key] for key in keys if key in table.options})
        _reload_table(controller, replace(table, options={**table.options, keyword: value}))


def set_row_exclusion(controller: LessonController, column: str, is_excluded: bool) -> None:
    """Set whether rows are excluded if their cell in `column` is not a number or a date."""
    if table := controller.state.table:
        excluded = get_parsed_table(controller, table).type_options["leave_out"]
        other_columns = [name for name in excluded if name != column]
        set_option(controller, "leave_out", other_columns + [column] * is_excluded)


def set_selection(controller: LessonController, name: str, value: Any) -> None:
    """Set the selection's entry `name`: "x", "y", "label" or one of `CLASS_KEYS`."""
    table, is_labelled = controller.state.table, controller.lesson_class.dataset_group.is_labelled
    if table and (parsed := get_parsed_table(controller, table)).frame is not None:
        selection = parsed.update_overrides(table.selection, is_labelled, name, value)
        _reload_table(controller, replace(table, selection=selection))


def get_edits(controller: LessonController, state: LessonState) -> TableEdits:
    """Return every edit that `state` has made to its table."""
    table = state.table and state.table.loaded_version
    if table is None:
        return state.table.edits if state.table else NO_EDITS
    if not state.point_set.is_edited:
        return table.edits
    if (parsed := get_parsed_table(controller, table)).frame is None:
        raise InputError("share.mismatch")
    return collect_edits(parsed, table, state.point_set, state.lesson_class.dataset_group)


def _reload_table(controller: LessonController, table: Table) -> None:
    last_loaded = controller.state.table and controller.state.table.loaded_version
    _load_table(controller, replace(table, edits=get_edits(controller, controller.state)), last_loaded)


def _load_table(controller: LessonController, table: Table, last_loaded: Table | None = None) -> int:
    """Load the points of `table`, if it has any. Return the number of drawn points with a missing value."""
    parsed = get_parsed_table(controller, table)
    is_labelled = controller.lesson_class.dataset_group.is_labelled
    table = replace(table, is_loaded=True, is_labelled=is_labelled, last_loaded=None)
    try:
        edited = None if parsed.frame is None else apply_edits(parsed, table)
    except InputError:
        edited = None
    if edited is None:
        controller.update_state(table=replace(table, is_loaded=False, last_loaded=last_loaded))
        return 0
    controller.record_state(controller.state.with_points(edited.points, table))
    return edited.incomplete_count


def find_importable_state(controller: LessonController) -> LessonState | None:
    """Return the latest state with a table, unless this lesson already has that table and its edits."""
    source, state = controller.workspace.last_table, controller.state
    if source is None or source.table is None:
        return None
    if not (state.table and state.table.is_loaded and state.table.file is source.table.file):
        return source
    is_same_group = source.lesson_class.dataset_group is state.lesson_class.dataset_group
    if is_same_group or np.array_equal(source.point_set.xy, state.point_set.xy):
        return None
    return source if source.point_set.is_edited or source.table.edits.cells else None


def import_from_state(controller: LessonController, source: LessonState) -> int:
    """Import the table of `source`, merging the edits. Return the number of drawn points omitted."""
    table, state, edits = source.table, controller.state, get_edits(controller, source)
    assert table is not None
    selection = dict(table.selection)
    if edits.cells and (parsed := get_parsed_table(controller, table)).frame is not None:
        source_selection = parsed.resolve_selection(selection, table.is_labelled)
        selection |= {"x": source_selection.x, "y": source_selection.y}
    source_group = source.lesson_class.dataset_group.name
    if state.table and state.table.file is table.file and controller.group_name != source_group:
        edits = merge_edits(get_edits(controller, state), controller.group_name, edits, source_group)
        if state.table.options == table.options and controller.lesson_class.dataset_group.is_labelled:
            axes = {axis: selection[axis] for axis in "xy" if axis in selection}
            selection = {**state.table.selection, **axes}
    return _load_table(controller, replace(table, selection=selection, edits=edits))
