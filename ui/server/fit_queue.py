"""Serialises visitors' fits. Under the GIL, concurrent fits all finish late; in series, most finish early."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

TIMEOUT_SECONDS = 0.25  # a slower fit, as of a large table, is not waited for

_lock = threading.Lock()
_start_time = 0.0


@contextmanager
def acquire_slot() -> Iterator[None]:
    """Wait for the running fit to end, for at most TIMEOUT_SECONDS."""
    global _start_time
    is_overdue = _lock.locked() and time.monotonic() - _start_time > TIMEOUT_SECONDS
    if acquired := not is_overdue and _lock.acquire(timeout=TIMEOUT_SECONDS):
        _start_time = time.monotonic()
    try:
        yield
    finally:
        if acquired:
            _lock.release()
