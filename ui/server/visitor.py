"""One visitor's cache entries and jobs. They are released when the visitor disconnects."""

import threading
from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Any

import streamlit as st
from cachetools import LRUCache

from core.utils import limits

from .jobs import Job

Cache = LRUCache[tuple[object, str, Hashable], tuple[Any, int]]  # values are (value, size in bytes)
CACHE: Cache = LRUCache(limits.read_limit("FITSCOPE_CACHE_MB", 600) * 1e6, getsizeof=itemgetter(1))
_lock = threading.Lock()


class Visitor:
    """A view of the shared cache. Every key starts with this object, which isolates visitors' entries."""

    def __init__(self, cache: Cache = CACHE) -> None:
        self._cache, self._is_disconnected = cache, False
        self._jobs: dict[Hashable, tuple[Hashable, Job[Any]]] = {}

    def get_cached(self, namespace: str, key: Hashable) -> Any:
        with _lock:
            return self._cache.get((self, namespace, key), (None, 0))[0]

    def get_or_compute[T](
        self, namespace: str, key: Hashable, compute: Callable[[], T], get_size: Callable[[T], int]
    ) -> T:
        """Return the entry `key` of `namespace`, calling `compute` on a miss. `get_size` returns bytes."""
        if (value := self.get_cached(namespace, key)) is None:
            value = compute()
            entry = value, get_size(value)
            with _lock:
                if not self._is_disconnected and entry[1] <= self._cache.maxsize:
                    self._cache[self, namespace, key] = entry
        return value

    def evict_entries(self, namespace: str | None = None) -> None:
        """Evict this visitor's entries in `namespace`, or all of them if it is None."""
        with _lock:
            for key in [key for key in self._cache if key[0] is self and namespace in (None, key[1])]:
                del self._cache[key]

    def submit_job[T](
        self, slot: Hashable, key: Hashable, function: Callable[[], T], pixel_count: int
    ) -> Job[T]:
        """Return the job in `slot`, replacing it if `key` has changed.

        The job's result is retained outside the cache, so it must be small.
        """
        previous_key, job = self._jobs.get(slot, (None, None))
        if job is None or previous_key != key:
            if job is not None:
                job.cancel()
            job = Job(function, pixel_count)
            self._jobs[slot] = key, job
        return job

    def remove_job(self, slot: Hashable) -> None:
        self._jobs.pop(slot, None)

    def release_resources(self) -> None:
        self._is_disconnected = True
        while self._jobs:
            self._jobs.popitem()[1][1].cancel()
        self.evict_entries()


@st.cache_resource(scope="session", on_release=Visitor.release_resources, show_spinner=False)
def get_visitor() -> Visitor:
    return Visitor()
