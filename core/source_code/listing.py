"""An algorithm's source, as a listing for the Source panel or as a standalone script.

A module lists the functions to show in `TEXTBOOK`. A comment such as `# [assign]` marks the lines that
compute a step of that kind. Steps without a `kind` are "start" at number 0, and "step" afterwards.
"""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from ..text import translate
from .bundler import bundle_definitions

MARKER_PATTERN = re.compile(r"  # \[([a-z, ]+)\]( ?)")


@dataclass(frozen=True)
class Listing:
    text: str
    lines_by_kind: dict[str, list[int]]

    def get_step_lines(self, step: Any) -> list[int]:
        """Return the 1-based numbers of the lines of `text` that compute `step`."""
        return self.lines_by_kind[getattr(step, "kind", "step" if step.number else "start")]


@cache
def build_listing(module: ModuleType, *extra_functions: Callable[..., Any]) -> Listing:
    """Return the docstring of `module`, its `TEXTBOOK` functions and `extra_functions`, as one listing."""
    functions = dict.fromkeys([*module.TEXTBOOK, *extra_functions])
    text = "\n\n".join([f'"""{inspect.getdoc(module)}\n"""\n', *map(inspect.getsource, functions)])
    lines_by_kind: dict[str, list[int]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        for kind in marker[1].split(", ") if (marker := MARKER_PATTERN.search(line)) else ():
            lines_by_kind.setdefault(kind, []).append(number)
    return Listing(_strip_markers(text), lines_by_kind)


def build_standalone_script(
    module: ModuleType, call: str, *extra_modules: ModuleType, language: str = "en"
) -> str:
    """Return a program that runs without Fitscope: the `TEXTBOOK` of `module`, its dependencies, and `call`.

    The code in `call` may use the names in `module`, such as `fit` and `np`, and qualified names from
    `extra_modules`, such as `features.expand`.
    """
    imports, textbook, helpers, call_source = bundle_definitions(module, call, extra_modules, language)
    formulas = "\n".join(f"# {line}".rstrip() for line in str(inspect.getdoc(module)).splitlines())
    helpers_note, call_note = (f"# {translate(f'fit.script.{key}', language)}" for key in ("helpers", "call"))
    parts = [f"{formulas}\n\n{imports}", *textbook, helpers_note, *helpers, f"{call_note}\n{call_source}"]
    return _strip_markers("\n\n\n".join(parts)) + "\n"


def _strip_markers(text: str) -> str:
    return MARKER_PATTERN.sub(lambda marker: "  # " if marker[2] else "", text)
