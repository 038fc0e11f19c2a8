"""A user's table, parsed with their options."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ... import tables
from ...board.points import MAX_CLASSES
from ...errors import InputError
from ...run import Ints
from ...tables import encodings
from ...tables.columns import infer_column_types
from ...tables.encodings import CODE_PAGES
from ...tables.limits import MAX_COLUMNS
from ...tables.metadata import get_metadata
from ...utils.cache import SingleEntryCache
from ...utils.note import Note
from .table import File

CLASS_KEYS = tuple(f"class{index}" for index in range(MAX_CLASSES))


@dataclass(frozen=True)
class ColumnSelection:
    x: str
    y: str
    label: str | None = None
    classes: list[list[str]] = field(default_factory=list)  # the labels of each class


class ParsedTable:
    """One parsed sheet of a file. If `frame` is None, there is an `error` or an unresolved ambiguity."""

    def __init__(self, file: File, options: Mapping[str, Any]) -> None:
        self.sheets = tables.sheet_names(file.content)
        self.sheet: str | None = options["sheet"] if options.get("sheet") in self.sheets else None
        self.encoding = None  # stays None for Unicode, which needs no choice
        if not self.sheets and (detected := encodings.detect_encoding(file.content)) in CODE_PAGES:
            self.encoding = options["encoding"] if options.get("encoding") in tuple(CODE_PAGES) else detected
        self.header_row: int | None = options.get("header_row")  # after parsing, the row that was used
        self.read_cells = partial(tables.read_cells, file.content, self.sheet, self.encoding, self.header_row)
        self.type_options: dict[str, Any] = {}  # the options of `infer_column_types` that apply to this file
        self.ambiguities: dict[str, tables.AmbiguousTable] = {}  # including the resolved ones
        self.error: InputError | None = None
        self.frame: pd.DataFrame | None = None
        self.row_ids: Ints = np.empty(0, int)  # each row's number in the file, made unique in a cross table
        self.label_columns: list[str] = []
        self._points_cache = SingleEntryCache()
        try:
            self._parse_file(options)
        except InputError as error:
            self.error = error.copy_without_traceback()
        self._guess_columns = cache(partial(tables.guess_columns, self.frame))

    def _parse_file(self, options: Mapping[str, Any]) -> None:
        type_options, columns = self.type_options, options.get("leave_out")
        type_options["leave_out"] = columns if isinstance(columns, list) else []
        type_options["timezone"] = options.get("timezone", options.get("browser_timezone"))
        body = self.read_cells()
        self.header_row = body.metadata.header_row
        occurrence = pd.Series(body.row_numbers).groupby(body.row_numbers).cumcount().to_numpy()
        self.row_ids = body.row_numbers * MAX_COLUMNS + occurrence
        while self.frame is None:
            try:
                frame = infer_column_types(body, **type_options)
            except tables.AmbiguousTable as ambiguity:
                keyword = ambiguity.keyword
                self.ambiguities[keyword] = ambiguity.with_traceback(None)
                if keyword in type_options or options.get(keyword) not in ambiguity.choices:
                    return
                type_options[keyword] = options[keyword]
                continue
            if type_options["timezone"] and "timezone" not in options and any(body.metadata.utc_offsets):
                type_options["timezone"] = None  # times such as 18:00-07:00 are already local
            else:
                self.frame = tables.with_joined_date(frame)
        self.label_columns = tables.get_label_columns(self.frame)

    @property
    def invalid_cell_notes(self) -> dict[str, Note]:
        """A note for each column that has invalid cells, whether or not their rows are excluded."""
        return get_metadata(self.frame).invalid_columns | get_metadata(self.frame).coerced_columns

    def resolve_selection(self, overrides: Mapping[str, Any], is_labelled: bool) -> ColumnSelection:
        """Return the user's `overrides`, completed with guessed columns and classes."""
        guess = vars(self._guess_columns(is_labelled))
        x, y, label = (
            overrides[name] if isinstance(overrides.get(name), str) else guess[name]
            for name in ("x", "y", "label")
        )
        if not is_labelled or label not in self.label_columns:
            return ColumnSelection(x, y)
        selection, labels = ColumnSelection(x, y, label), list(tables.count_labels(self.frame, label))
        if CLASS_KEYS[0] in overrides:
            groups = [[value for value in overrides.get(name, ()) if value in labels] for name in CLASS_KEYS]
            return replace(selection, classes=groups[:2] + list(filter(None, groups[2:])))
        # The commonest labels, sorted so that 1, "yes" and "spam" are the positive class of two.
        return replace(selection, classes=[[value] for value in sorted(labels[:MAX_CLASSES])])

    def update_overrides(
        self, overrides: Mapping[str, Any], is_labelled: bool, name: str, value: Any
    ) -> dict[str, Any]:
        """Return `overrides` with `name` set to `value`.

        Selecting the other axis's column swaps the axes, and selecting another class's label moves it.
        """
        selection = self.resolve_selection(overrides, is_labelled)
        axes = {axis: overrides[axis] for axis in "xy" if axis in overrides}
        if name == "label":
            return axes | {name: value}
        if name in ("x", "y"):
            other_axis = "y" if name == "x" else "x"
            previous, other_column = getattr(selection, name), getattr(selection, other_axis)
            return {**overrides, name: value, other_axis: previous if other_column == value else other_column}
        remaining = ([label for label in group if label not in value] for group in selection.classes)
        groups = list((dict(zip(CLASS_KEYS, remaining, strict=False)) | {name: value}).values())
        while len(groups) > 2 and [] in groups:  # drop the classes that have no labels left
            groups.remove([])
        return axes | {"label": selection.label} | dict(zip(CLASS_KEYS, groups, strict=False))

    def get_points(self, overrides: Mapping[str, Any], is_labelled: bool) -> tables.TablePoints:
        """Return the unedited points of the selected columns, cached for the latest selection."""
        selection = self.resolve_selection(overrides, is_labelled)
        if is_labelled and selection.label is None:
            raise InputError("upload.no_label")
        return self._points_cache.get(selection, lambda: tables.extract_points(self.frame, **vars(selection)))
