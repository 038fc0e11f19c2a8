"""The message catalogue: all user-facing text, in English and Japanese.

The key "image.damaged" is the entry `damaged` of `<language>/image.toml`. Entries are complete sentences with
`str.format` placeholders. An entry `name_one` replaces `name` when `count` is 1.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGE_NAMES = {"en": "English", "ja": "日本語"}
LANGUAGES = tuple(LANGUAGE_NAMES)


def translate(key: str, language: str = "en", /, **values: object) -> str:
    """Return the message for `key` in `language`, with its placeholders filled from `values`."""
    namespace, _, name = key.partition(".")
    entries = load_catalogue(namespace, language)
    if values.get("count") == 1:
        name = f"{name}_one" if f"{name}_one" in entries else name
    return entries[name].format(**values)


@cache
def load_catalogue(namespace: str, language: str) -> dict[str, str]:
    """Return the entries of `<language>/<namespace>.toml`, with nested tables flattened to dotted names."""
    path = Path(__file__).parent / language / f"{namespace}.toml"
    return dict(_flatten_table(tomllib.loads(path.read_text(encoding="utf-8"))))


def _flatten_table(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten_table(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
