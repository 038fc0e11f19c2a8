import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ui.server import fit_queue


def test_fast_fits_are_serialised_even_after_exception(monkeypatch):
    monkeypatch.setattr(fit_queue, "TIMEOUT_SECONDS", 30)
    events = []

    @fit_queue.acquire_slot()
    def fit(_):
        events.append("in")
        time.sleep(0.01)
        events.append("out")

    with pytest.raises(ZeroDivisionError), fit_queue.acquire_slot():
        _ = 1 / 0
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fit, range(4)))
    assert events == ["in", "out"] * 4


def test_slow_fit_does_not_block_others():
    with ThreadPoolExecutor(1) as pool, fit_queue.acquire_slot():
        assert pool.submit(fit_queue.acquire_slot()(lambda: "fitted")).result(30) == "fitted"
