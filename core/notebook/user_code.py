"""Error handling around a user's estimator or update rule."""

import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import shorten

import numpy as np

from ..errors import InputError

MAX_MESSAGE_LENGTH = 240  # characters


@contextmanager
def capture_errors(code: str, **values: object) -> Iterator[list[warnings.WarningMessage]]:
    """Convert any exception in the block to `InputError(code)`, and collect its warnings."""
    with warnings.catch_warnings(record=True) as caught_warnings, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            yield caught_warnings
        except (Exception, SystemExit) as error:
            raise InputError(code, error=describe_error(error), **values) from error


def describe_error(error: BaseException) -> str:
    first_paragraph = str(error).strip().split("\n\n")[0]
    message = shorten(first_paragraph, MAX_MESSAGE_LENGTH, placeholder=" …").rstrip(".:")
    name = "" if isinstance(error, InputError) else type(error).__name__
    return ": ".join(filter(None, [name, message]))


def find_error_line(function: object, error: BaseException | None) -> str:
    """Return the source line in the file of `function` at which `error` was raised, or "" if unknown."""
    code = getattr(function, "__code__", None)
    frames = traceback.extract_tb(error.__traceback__) if error and code else []
    lines = [frame.line for frame in frames if code and frame.filename == code.co_filename]
    return shorten(lines[-1] or "", MAX_MESSAGE_LENGTH, placeholder=" …") if lines else ""
