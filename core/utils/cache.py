"""A cache that holds one entry."""

from collections.abc import Callable
from typing import Any


class SingleEntryCache:
    _entry: tuple[object, Any] | None = None  # one tuple, since an export may read it on another thread

    def get[T](self, key: object, compute: Callable[[], T]) -> T:
        entry = self._entry
        if entry is None or entry[0] != key:
            entry = self._entry = None  # first, so that two large values are never held at once
            entry = self._entry = key, compute()
        return entry[1]

    def clear(self) -> None:
        self._entry = None
