"""Formatting of a run as a short summary or a DataFrame, from the fields of any algorithm's steps."""

from collections.abc import Sequence
from dataclasses import fields
from numbers import Real
from textwrap import shorten
from typing import Any

import numpy as np

from . import translate

PARAMETER_FIELDS = ("weights", "centres", "palette")
LINE_WIDTH = 110
FORMATTER: Any = {"all": "{:.4g}".format}
MAX_PRINTED_PARAMETERS = 12  # larger arrays are abbreviated


def get_scalar_fields(step: Any) -> dict[str, Any]:
    """Return the numeric and string fields of `step`, and `error`, which a network computes lazily."""
    names = dict.fromkeys([*(field.name for field in fields(step)), "error"])
    values = {name: getattr(step, name, None) for name in names}
    return {name: value for name, value in values.items() if isinstance(value, Real | str)}


def get_parameters(step: Any) -> dict[str, np.ndarray]:
    return {name: getattr(step, name) for name in PARAMETER_FIELDS if hasattr(step, name)}


def format_summary(steps: Sequence[Any], stop: str) -> str:
    lines = [translate("notebook.run.heading", count=len(steps), stop=stop)]
    if len(steps) > 1:
        lines.append(f"steps[0]: {format_fields(get_scalar_fields(steps[0]))}")
    lines.append(f"last: {format_fields(get_scalar_fields(steps[-1]))}")
    for name, values in get_parameters(steps[-1]).items():
        formatted = np.array2string(
            values, threshold=MAX_PRINTED_PARAMETERS, edgeitems=2, separator=", ", formatter=FORMATTER
        )
        lines.append(f"last.{name}: {formatted}")
    return "\n  ".join(shorten(line, LINE_WIDTH, placeholder=" …") for line in lines)


def format_fields(values: dict[str, Any]) -> str:
    pairs = (f"{name}={v:.5g}" if isinstance(v, float) else f"{name}={v}" for name, v in values.items())
    return ", ".join(pairs)


def to_dataframe(steps: Sequence[Any]) -> Any:
    import pandas as pd  # deferred: the import takes longer than most fits

    frame = pd.DataFrame([get_scalar_fields(step) | _flatten_parameters(step) for step in steps])
    for name in frame:  # keep an integer column with missing values as integers
        if frame[name].hasnans and isinstance(getattr(steps[-1], name, None), int | np.integer | None):
            frame[name] = frame[name].convert_dtypes()
    return frame.set_index("number") if "number" in frame else frame.rename_axis("number")


def _flatten_parameters(step: Any) -> dict[str, float]:
    """Return each parameter under its indexed name, such as `weights[1]` or `centres[2, 0]`."""
    return {
        f"{name}{list(index)}": value
        for name, values in get_parameters(step).items()
        for index, value in np.ndenumerate(values)
    }
