"""Detection of summary rows (totals, subtotals, means) and footnotes, which are not data."""

from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..run import Floats
from .cells import Cells, Mask, is_filled, match_pattern, normalise_cells
from .dates import is_number_or_date
from .numbers import ParsedNumbers, is_number, parse_numbers

_COMPOUND_TOTAL = r"sub[- ]?totals?|grand total|zwischensumme|sous-total|小計|小计|総計|总计|소계"
_SUM = r"totals?|gesamt|ergebnis|razem|toplam|итого?|всего"
_MEAN = r"average|avg\.?|median|mittelwert|durchschnitt|moyenne|promedio|średnia|ortalama|среднее"
_CJK_SUMMARY = r"[合集]計|合计|平均|합계|평균"
_KEYWORD = rf"(?i:{_COMPOUND_TOTAL}|{_SUM}|{_MEAN}|総?(?:{_CJK_SUMMARY})|計):?"
# Sum, Suma and Mean are also personal names, so they count only if the row's numbers match.
_PHRASE = (
    rf"(?i:(?:.*[ (])?(?:{_COMPOUND_TOTAL}|{_SUM}|{_MEAN}|sum|suma|summe|mean)(?:[ :)].*)?"
    rf"|.*(?:{_CJK_SUMMARY}).*|.*計)"
)
_STATISTIC = (
    r"(?i:min(?:imum)?|max(?:imum)?|highest|lowest|mean|count|st\.? ?dev\.?|std|sd|最[大小高低]値?):?"
)
_MAX_FOOTER_ROWS, _MAX_COLUMNS = 20, 12


def find_summaries(columns: list[Cells], is_value_column: Mask) -> Mask:
    """Return a mask of the summary and footnote rows in `columns`, which start below the header.

    `is_value_column` marks the columns that hold numbers or dates.
    """
    is_summary = np.zeros(len(columns[0]), dtype=bool)
    value_columns = list(compress(columns, is_value_column))
    if not value_columns:
        return is_summary
    for column in value_columns[:2]:
        is_summary |= match_pattern(column, _PHRASE)
    label_columns = list(compress(columns, ~is_value_column))
    for column in label_columns[:_MAX_COLUMNS]:
        if (is_candidate := match_pattern(column, _PHRASE)).any():
            is_summary |= _confirm_candidates(column, is_candidate, is_summary, value_columns[:_MAX_COLUMNS])
    is_summary[-_MAX_FOOTER_ROWS:] |= _find_footer(columns, value_columns, is_summary[-_MAX_FOOTER_ROWS:])
    return is_summary


def _confirm_candidates(
    labels: Cells, is_candidate: Mask, is_known_summary: Mask, value_columns: list[Cells]
) -> Mask:
    """Return the candidates whose numbers mostly match: "Total" may be a class, and "Suma" a name."""
    other_labels = labels.filter(~is_candidate)
    numbers = np.array([_parse_floats(column) for column in value_columns])
    is_summary = match_pattern(labels, rf"(?i:.*(?:{_COMPOUND_TOTAL}).*)")
    if len(pc.unique(other_labels)) > max(6, 0.9 * len(other_labels)):  # names, not classes
        is_summary |= match_pattern(labels, f".* {_KEYWORD}")
    codes = labels.dictionary_encode().indices.to_numpy()
    for _ in range(2):  # the second pass includes the rejected candidates in the sums
        votes = sum(_match_aggregates(column, is_candidate, is_known_summary) for column in numbers)
        is_match = 2 * np.bincount(codes, votes) > np.bincount(codes, np.isfinite(numbers).sum(axis=0))
        is_candidate = is_summary | is_match[codes] | match_pattern(labels, _KEYWORD)
    return is_summary | is_match[codes]


def _match_aggregates(values: Floats, is_candidate: Mask, is_known_summary: Mask) -> Mask:
    """Return the candidates that hold the sum or mean of the preceding run or rows, or the column's sum."""
    is_data = ~is_candidate & ~is_known_summary
    is_counted = is_data & np.isfinite(values)
    run = np.cumsum(is_data & ~np.append(False, is_data[:-1]))  # a summary has the preceding run's index
    sums, counts = (np.bincount(run, weights) for weights in (np.where(is_counted, values, 0), is_counted))
    tolerance = np.select([values.round(digits) == values for digits in (0, 1)], [0.5, 0.05], 0.005) + 1e-9
    is_match = (counts.sum() > 1) & (np.abs(values - sums.sum()) <= tolerance)
    for total, count in ((sums[run], counts[run]), (sums.cumsum()[run], counts.cumsum()[run])):
        is_match |= (total != 0) & (np.abs(values - [total, total / count.clip(1)]) <= tolerance).any(axis=0)
    return is_candidate & is_match


def _parse_floats(cells: Cells) -> Floats:
    cells, values = normalise_cells(cells), np.full(len(cells), np.nan)
    is_valid = is_number(cells)
    if is_valid.any() and isinstance(parsed := parse_numbers(cells.filter(is_valid)), ParsedNumbers):
        values[is_valid] = parsed.get_values("," if parsed.decimal_marks == {","} else ".")
    return np.where(np.abs(values) < 1e100, values, np.nan)


def _find_footer(columns: list[Cells], value_columns: list[Cells], is_summary: Mask) -> Mask:
    """Return a mask over the last rows: the trailing run of footnotes, statistics and unique totals."""
    tail = slice(-len(is_summary), None)
    cells = pa.concat_arrays([column[tail] for column in value_columns])
    has_value = is_number_or_date(cells).reshape(len(value_columns), -1).any(axis=0)
    has_one_cell = sum(is_filled(column[tail]).astype(int) for column in columns) == 1
    is_total = match_pattern(columns[0], _KEYWORD)
    is_total = is_summary | (is_total[tail] & (len(pc.unique(columns[0].filter(is_total))) == is_total.sum()))
    is_statistic = match_pattern(columns[0][tail], _STATISTIC)
    if not (is_statistic.sum() > 1 or (is_statistic[1:] & is_total[:-1]).any()):  # Max may be a name
        is_statistic[:] = False
    return np.logical_and.accumulate((is_total | is_statistic | (~has_value & has_one_cell))[::-1])[::-1]
