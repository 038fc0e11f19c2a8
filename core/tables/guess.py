"""Heuristics for the default x, y and label columns."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from .metadata import get_metadata

MAX_LABELS = 50
_ID = re.compile(
    r"(?i:(^|[\W_])(id|identifier|no\.?|nr\.?|index|idx|row|rownames|code|zip)$|^unnamed|^#$)|[a-z]I[Dd]$|番号|コード"
    r"|(?i:^(receipt|invoice|order|transaction|ticket) ?(number|#)?$)"
)
_CALENDAR = re.compile(r"(?i)^(year|month|week|day|period|quarter|jahr|年|年度|月|日)$")
_TIME = re.compile(rf"{_CALENDAR.pattern}|^(x|t|time)$")
_RESPONSE = re.compile(r"(?i)^(y|t|value)$|sales|revenue|turnover|takings|umsatz|売上|销售额|銷售額|매출")
_AMOUNT = re.compile(r"(?i)total|amount|betrag|金額|合計")
# "Sales tax" is an auxiliary amount, whereas "Sales before tax" is the sales.
_AUXILIARY_TERM = (
    r"(tax(es)?|vat|gst|discounts?|refunds?|returns|fees?|commission|costs?|target|budget|count|rep)"
)
_AUXILIARY_AMOUNT = re.compile(
    rf"(?i)(?<![a-z]){_AUXILIARY_TERM}(?![a-z])|salestax|steuer|税(?![込抜])|値引|原価|目標"
)
_QUALIFIED = re.compile(
    rf"(?i)(?<![a-z])(inc|ex|before|after|with|net of|pre|less)[a-z]*[\W_]*{_AUXILIARY_TERM}"
)
_LABEL = re.compile(r"(?i)^t$|label|class|target|species|category|group|outcome|spam|ラベル|クラス|分類|種")


@dataclass(frozen=True)
class ColumnGuess:
    x: str
    y: str
    label: str | None


def get_plottable_columns(table: pd.DataFrame) -> list[str]:
    """Return the candidates for x and y. Those with a few invalid cells are included, to report them."""
    invalid_columns = get_metadata(table).invalid_columns
    return [name for name, column in table.items() if column.dtype.kind in "fiuM" or name in invalid_columns]


def get_label_columns(table: pd.DataFrame) -> list[str]:
    """Return the non-date columns that have 2 to `MAX_LABELS` distinct values."""
    candidates = [
        name
        for name, column in table.items()
        if column.dtype.kind != "M" and column[:1_000].nunique() <= MAX_LABELS
    ]
    return [name for name in candidates if 1 < table[name].nunique() <= MAX_LABELS]


def guess_columns(table: pd.DataFrame, needs_label: bool = False) -> ColumnGuess:
    """Guess the x and y columns of `table` and, if `needs_label`, a label column where one exists.

    Measurements rank above row numbers and identifiers, and a date is preferred as x.
    """
    plottable = get_plottable_columns(table)
    if len(plottable) < 2:
        if formula_note := get_metadata(table).formula_note:
            raise InputError(formula_note.code, **formula_note.values)
        if not plottable:
            raise InputError("table.no_number_columns")
        raise InputError("table.too_few_number_columns", count=len(plottable))
    label = None
    if needs_label:
        continuous = [
            name for name in plottable if len(plottable) == 2 or not _is_categorical_code(table[name])
        ]
        candidates = [name for name in get_label_columns(table) if name not in continuous]
        label = min(reversed(candidates), key=lambda name: _rank_as_label(name, table[name]), default=None)

    penalty = {name: _compute_penalty(name, table[name]) for name in plottable if name != label}
    is_date = {name: table[name].dtype.kind == "M" for name in penalty}
    has_time_name = {
        name: bool(_TIME.match(name)) and (not needs_label or name.lower() == "x") for name in penalty
    }
    is_time_axis = {
        name: penalty[name] < 2 and (is_date[name] or (has_time_name[name] and _has_many_values(table[name])))
        for name in penalty
    }
    x, *others = sorted(penalty, key=lambda name: (not is_time_axis[name], not is_date[name], penalty[name]))
    y = min(
        others,
        key=lambda name: (
            is_date[name] or bool(_CALENDAR.match(name)),
            penalty[name] > 1 and (bool(_ID.search(name)) or _rank_as_sales(name) > 1),
            _rank_as_sales(name),
            is_date[x] and _is_auxiliary_amount(name),
            penalty[name],
        ),
    )
    if not is_time_axis[x] and (penalty[y] > penalty[x] or _rank_as_sales(x) == 0) and _rank_as_sales(y) > 0:
        x, y = y, x  # a single measurement is plotted against the row numbers
    return ColumnGuess(x, y, label)


def _is_auxiliary_amount(name: str) -> bool:
    return bool(_AUXILIARY_AMOUNT.search(_QUALIFIED.sub("", name)))


def _rank_as_sales(name: str) -> int:
    """Return 0 if `name` denotes sales, 1 if it denotes another amount, and 2 otherwise."""
    if _is_auxiliary_amount(name):
        return 2
    return 0 if _RESPONSE.search(name) else 1 if _AMOUNT.search(name) else 2


def _rank_as_label(name: str, column: pd.Series) -> tuple[bool, bool, bool, int]:
    count = column.nunique()
    return 2 * count > len(column) + 1, not _LABEL.search(name), column.dtype.kind in "fiu", count


def _is_categorical_code(column: pd.Series) -> bool:
    """Return whether a numeric `column` has so few distinct values that they are probably class codes."""
    return column.dtype.kind in "fiu" and column.nunique() <= min(10, max(len(column) / 2, 2))


def _has_many_values(column: pd.Series) -> bool:
    """Return False for a column such as the year of observation, whose values many rows share."""
    return column.nunique() > min(10, len(column) / 2)


def _compute_penalty(name: str, column: pd.Series) -> int:
    """Return 0 for a measurement, 1 for row numbers or a few codes, 2 for an ID, and 3 for a constant."""
    head = column.dropna()[:1_000]
    if head.nunique() < 2 and column.nunique() < 2:
        return 3
    if _ID.search(name):
        return 2
    is_row_index = any(np.array_equal(head, start + np.arange(len(head))) for start in (0, 1))
    return int(is_row_index or (len(head) > 10 and head.nunique() <= 3 and column.nunique() <= 3))
