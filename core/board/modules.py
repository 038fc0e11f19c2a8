"""Finds the static imports of ES modules, for the hosts that preload them or link them in memory."""

import re
from collections.abc import Mapping
from pathlib import Path

# The specifier of `import … from "./name.js";` or `import "./name.js";`. Biome enforces this format.
_RELATIVE_SPECIFIER = re.compile(r'(?:(?<= from ")|(?<=^import "))\./([\w-]+\.js)(?=";$)', re.MULTILINE)


def split_at_imports(source: str) -> list[str]:
    """Split a module's `source` so that the odd elements are the file names that it imports statically.

    Each "./" is dropped, so joining the elements gives bare specifiers, as an import map needs.
    """
    return _RELATIVE_SPECIFIER.split(source)


def trace_imports(entry: str, paths: Mapping[str, Path]) -> list[str]:
    """Return `entry` and every module that it imports statically. `paths` has the files by name."""
    modules = [entry]
    for name in modules:
        imported = split_at_imports(paths[name].read_text(encoding="utf-8"))[1::2]
        modules += [module for module in dict.fromkeys(imported) if module not in modules]
    return modules
