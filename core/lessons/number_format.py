"""Number formatting for tables. arithmetic.py formats the numbers of captions."""

from collections.abc import Iterable

SIGNIFICANT_DIGITS = 5  # enough to repeat a step by hand and agree to about four
SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def format_number(value: float, digits: int = SIGNIFICANT_DIGITS) -> str:
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{rounded:.0f}" if 10**digits <= abs(rounded) < 1e9 else f"{rounded:.{digits}g}"
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def format_operand(value: float, digits: int = SIGNIFICANT_DIGITS) -> str:
    """Format `value`, in parentheses if it is negative, so that it can follow an operator."""
    text = format_number(value, digits)
    return f"({text})" if text.startswith("−") else text


def format_vector(values: Iterable[float], digits: int = SIGNIFICANT_DIGITS) -> str:
    return f"({', '.join(format_number(value, digits) for value in values)})"


def add_subscript(symbol: str, index: int) -> str:
    return symbol + str(index).translate(SUBSCRIPT_DIGITS)


def format_percent(fraction: float) -> str:
    return f"{fraction:.1%}"
