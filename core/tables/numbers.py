"""Parsing of common number formats: 1,200.50  1.200,50  1 200,5  −4  (4)  4-  ▲4  $2.50  12%."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..run import Floats
from .cells import Cells, Mask, get_first_cell, match_pattern, to_mask

_CURRENCY = r"(?:US|AU|NZ|HK|CA|[ACRS])?\$|[€£¥₩₹₽₺₪₫฿\\]|USD|EUR|GBP|JPY|AUD|CAD|CHF|CNY|INR|kr|zł|Kč"
UNIT = rf"{_CURRENCY}|[%‰]|[kmμ]?g|[kcm]m|m[23]?|m?[lL]|ms|min|°[CF]?|[千万億]?円|[人個件歳台点回年月]"
_MINUS = "[-−–‐▲△]"
_EXPONENT = r"(?:[eE][-+−]?\d+)?"
_WITH_POINT = r"(?:\d+|[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ '’]\d{3})+))(?:\.\d*)?|\.\d+"
_WITH_COMMA = r"(?:\d+|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:[ '’]\d{3})+))(?:,\d+)?|,\d+"
_DIGITS = f"(?:{_WITH_POINT}|{_WITH_COMMA}){_EXPONENT}"
_INFINITY = "(?i:infinity|inf)|∞"
_PREFIX = rf"'?(?:{_MINUS}|[+(])? ?(?:(?:{_CURRENCY}) ?(?:{_MINUS}|\()? ?)?"
_SUFFIX = rf"\)?(?: ?(?:{UNIT}))?[-)]?"
_MAGNITUDE = rf"[.,]?\d(?:[\d.,]|[ '’]\d)*{_EXPONENT}|{_INFINITY}"
_SAMPLE_SIZE = 100  # cells; nearly always enough to confirm a decimal point
_PLAIN_FLOAT = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


@dataclass(frozen=True)
class ParsedNumbers:
    """A parsed numeric column, whose decimal mark may still be ambiguous."""

    with_point: Floats
    with_comma: Floats  # differs only at ambiguous cells such as 1.234
    decimal_marks: set[str]  # those that the unambiguous cells use
    ambiguous_value: str | None  # the first ambiguous cell
    unit: str = ""

    def get_values(self, decimal: str) -> Floats:
        return self.with_comma if decimal == "," else self.with_point


def is_number(cells: Cells) -> Mask:
    return match_pattern(cells, f"{_PREFIX}(?:{_DIGITS}{_SUFFIX}|{_INFINITY})")


def parse_numbers(cells: Cells) -> ParsedNumbers | Mask:
    """Parse `cells` as numbers in one unit. If any cell is invalid, return a mask of the invalid ones."""
    if match_pattern(cells, _PLAIN_FLOAT).all():
        values = cells.cast(pa.float64()).to_numpy()
        has_point = to_mask(pc.match_substring(cells, "."))
        if not match_pattern(cells.filter(has_point)[:_SAMPLE_SIZE], _AMBIGUOUS).all() or not has_point.any():
            return ParsedNumbers(values, values, {"."} if has_point.any() else set(), None)
    if match_pattern(cells, f"-?(?:{_WITH_POINT}|{_WITH_COMMA})").all():
        return _parse_digits(cells, 1.0, "")
    if not (is_valid := is_number(cells)).all():
        return ~is_valid

    # Replacing the digits by "#" leaves few distinct templates, so Python can inspect each one.
    encoded = pc.replace_substring_regex(cells, _MAGNITUDE, "#", max_replacements=1).dictionary_encode()
    templates, inverse = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    units = np.array([match[0] if (match := re.search(UNIT, template)) else "" for template in templates])
    signs = np.array([-1.0 if re.search(rf"{_MINUS}|\(.*\)", template) else 1.0 for template in templates])
    unit = next((str(unit) for unit in units if unit), "")
    is_invalid = ((units != unit) & (units != "")) | [
        template.count("(") != template.count(")") for template in templates
    ]
    if is_invalid.any():
        return is_invalid[inverse]
    if templates != ["#"]:
        cells = pc.extract_regex(cells, f"(?P<digits>{_MAGNITUDE})").field("digits")
    numbers = _parse_digits(
        pc.replace_substring(pc.replace_substring(cells, "−", "-"), "∞", "inf"), signs[inverse], unit
    )
    # Among percentages, a bare 0.3 may be 30% or 0.3%.
    is_ambiguous = (units == "")[inverse] & (numbers.with_point != 0) & (np.abs(numbers.with_point) <= 1)
    return is_ambiguous if unit == "%" and is_ambiguous.any() else numbers


def _parse_digits(digits: Cells, sign: Floats | float, unit: str) -> ParsedNumbers:
    is_ambiguous = match_pattern(digits, _AMBIGUOUS)
    fits_point = match_pattern(digits, rf"[-+]?(?:{_WITH_POINT}){_EXPONENT}|[a-zA-Z]+")
    has_comma, has_point = (to_mask(pc.match_substring(digits, mark)) for mark in ",.")
    confirms_point = fits_point & ~is_ambiguous & (has_comma | has_point)
    decimal_marks = {mark for mark, evidence in ((".", confirms_point), (",", ~fits_point)) if evidence.any()}
    with_point = _to_floats(digits, ~fits_point)
    if not is_ambiguous.any():
        return ParsedNumbers(sign * with_point, sign * with_point, decimal_marks, None, unit)
    with_comma = with_point if decimal_marks == {"."} else _to_floats(digits, ~fits_point | is_ambiguous)
    return ParsedNumbers(
        sign * with_point, sign * with_comma, decimal_marks, get_first_cell(digits, is_ambiguous), unit
    )


def _to_floats(digits: Cells, has_decimal_comma: Mask) -> Floats:
    if has_decimal_comma.any():
        swapped = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
        digits = pc.if_else(has_decimal_comma, swapped, digits)
    if to_mask(pc.match_substring_regex(digits, "[, '’]")).any():
        for group_separator in ", '’":
            digits = pc.replace_substring(digits, group_separator, "")
    return digits.cast(pa.float64()).to_numpy()
