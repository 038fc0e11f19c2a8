"""The cache and the queues that all visitors share."""

import gc
import threading
import weakref

import numpy as np
import pytest
from cachetools import LRUCache

from core.errors import InputError
from ui.server.jobs import MAX_SMALL_IMAGE_PIXELS, Job
from ui.server.visitor import CACHE, Visitor

LARGE_PIXEL_COUNT = MAX_SMALL_IMAGE_PIXELS + 1


@pytest.fixture
def release_event():
    """An event that blocks the queue for large images until it is set."""
    released, started = threading.Event(), threading.Event()
    Job(lambda: (started.set(), released.wait(20)), LARGE_PIXEL_COUNT)
    assert started.wait(20)
    yield released
    released.set()


def test_cache_evicts_least_recently_used():
    visitor = Visitor(cache := LRUCache(10, CACHE.getsizeof))
    for key in ("aaaa", "bbbb", "aaaa", "cccc", "much too large"):
        assert visitor.get_or_compute("image", key, key.upper, len) == key.upper()
    cached = [visitor.get_cached("image", key) for key in ("aaaa", "bbbb", "cccc", "much too large")]
    assert cached == ["AAAA", None, "CCCC", None]
    assert cache.currsize == 8


def test_evict_entries_removes_only_its_namespace():
    visitor = Visitor(LRUCache(10, CACHE.getsizeof))
    for namespace in "ab":
        visitor.get_or_compute(namespace, "key", namespace.upper, len)
    visitor.evict_entries("a")
    assert [visitor.get_cached(namespace, "key") for namespace in "ab"] == [None, "B"]


def test_cache_entries_are_isolated_and_released_per_visitor():
    cache = LRUCache(100, CACHE.getsizeof)
    first, second = Visitor(cache), Visitor(cache)
    assert first.get_or_compute("image", "key", lambda: b"first", len) == b"first"
    assert second.get_or_compute("image", "key", lambda: b"second", len) == b"second"
    assert first.get_or_compute("image", "key", lambda: b"recomputed", len) == b"first"
    first.release_resources()
    assert cache.currsize == len(b"second")
    first.get_or_compute("image", "key", lambda: b"from a job that ended late", len)
    assert cache.currsize == len(b"second")


def test_large_images_queue_without_blocking_small_ones(release_event):
    second, third = Job(lambda: 2, LARGE_PIXEL_COUNT), Job(lambda: 3, LARGE_PIXEL_COUNT)
    assert Job(lambda: "small", 100).get_result() == "small"
    assert (second.is_done(), second.queue_position, third.queue_position) == (False, 1, 2)
    release_event.set()
    assert (third.get_result(), third.queue_position) == (3, 0)


def test_replaced_and_released_jobs_are_cancelled(release_event):
    connected, disconnected, calls = Visitor(), Visitor(), []
    disconnected.submit_job("file", 1, lambda: calls.append("disconnected"), LARGE_PIXEL_COUNT)
    jobs = [
        connected.submit_job("file", k, lambda k=k: calls.append(k), LARGE_PIXEL_COUNT) for k in (2, 3, 4, 4)
    ]
    disconnected.release_resources()
    release_event.set()
    jobs[-1].get_result()
    assert calls == [4]


def test_input_error_does_not_retain_job_locals():
    references = []

    def raise_error():
        pixels = np.zeros(10)
        references.append(weakref.ref(pixels))
        raise InputError("image.damaged")

    job = Job(raise_error, 100)
    with pytest.raises(InputError, check=lambda error: error.code == "image.damaged"):
        job.get_result()
    gc.collect()
    assert references[0]() is None
