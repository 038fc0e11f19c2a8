"""Concurrent conversion of many files within a memory budget.

Workers never write files. Ctrl-C interrupts the main thread, so no file changes once that has stopped.
"""

import math
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...errors import InputError
from ...utils import limits
from ..convert import convert
from ..formats.sources import read_bytes
from ..formats.writers import FORMATS, PEAK_BYTES_PER_PIXEL
from ..load import detect_format, load_picture, read_header
from ..options import Options
from ..picture import Picture
from ..rate_distortion.rate_weight import DEFAULT_LOOKS
from .conversion import TaskOutput, convert_task, convert_tasks
from .tasks import Task

MAX_MEMORY_BYTES = 800_000_000  # for all files in progress; a file that needs more is converted alone
MAX_DEFAULT_WORKER_COUNT = 8
Outcome = tuple[Task, TaskOutput | InputError]


class Batch:
    def __init__(self, tasks: Sequence[Task], options: Options, worker_count: int | None) -> None:
        self.tasks, self.options = tasks, options
        self.worker_count = worker_count or min(os.cpu_count() or 1, MAX_DEFAULT_WORKER_COUNT)
        max_image_bytes = math.ceil(limits.get_max_megapixels() * 1e6 * PEAK_BYTES_PER_PIXEL)
        self._budget = _MemoryBudget(min(MAX_MEMORY_BYTES, max_image_bytes))

    def iter_outcomes(self) -> Iterator[Outcome]:
        """Yield each task with its output or error, in order of completion.

        Closing the generator cancels pending tasks and does not wait for running ones.
        """
        pool, helper_pool = ThreadPoolExecutor(self.worker_count), ThreadPoolExecutor(1)
        try:
            warm_up = helper_pool.submit(_warm_up, self.options)
            is_shared = self.options.share_palette and self.options.palette is None
            if is_shared and not all(task.is_processed for task in self.tasks):
                _wait_for_first({warm_up}).result()
                future = helper_pool.submit(lambda: [*self._run_with_shared_palette(pool)])
                yield from _wait_for_first({future}).result()
                return
            submissions = (pool.submit(self._run_task, task) for task in self.tasks)
            running = set(islice(submissions, 2 * self.worker_count))  # bounds the finished outputs in memory
            _wait_for_first({warm_up}).result()
            while running:
                running.remove(completed := _wait_for_first(running))
                running.update(islice(submissions, 1))
                yield completed.result()
        finally:
            for executor in (pool, helper_pool):
                executor.shutdown(wait=False, cancel_futures=True)

    def _run_task(self, task: Task) -> Outcome:
        try:
            data = read_bytes(_get_source(task))
            format = FORMATS.get(task.format or detect_format(data) or "", FORMATS["png"])
            pixel_count = read_header(data).pixel_count * self.options.scale**2
            with self._budget.reserve(pixel_count * format.peak_bytes_per_pixel), _convert_memory_errors():
                return task, convert_task(task, data, self.options)
        except InputError as error:
            return task, error

    def _run_with_shared_palette(self, pool: ThreadPoolExecutor) -> Iterator[Outcome]:
        """Convert all tasks together. All are in memory at once, so the pixel limit applies to their sum."""
        sources, pixel_count = {}, 0
        for task in self.tasks:
            try:
                source = task.source or read_bytes(_get_source(task))
                pixel_count += read_header(source).pixel_count * self.options.scale**2
                sources[task] = source
            except InputError as error:
                yield task, error
        if pixel_count > limits.get_max_megapixels() * 1e6:
            raise InputError(
                "command.too_many_to_share", megapixels=pixel_count / 1e6, limit=limits.get_max_megapixels()
            )
        pictures = {}
        for task, future in [(task, pool.submit(load_picture, source)) for task, source in sources.items()]:
            try:
                pictures[task] = future.result()
            except InputError as error:
                yield task, error
        if not pictures:
            return
        try:
            with _convert_memory_errors():
                outputs = convert_tasks([*pictures], [*pictures.values()], self.options)
        except InputError as error:
            if isinstance(index := error.values.get("picture"), int):
                error.values["source"] = [*pictures][index].source
            raise
        yield from zip(pictures, outputs, strict=True)


def _get_source(task: Task) -> Path | IO[bytes]:
    return task.source or sys.stdin.buffer


def _wait_for_first(futures: set[Future[Any]]) -> Future[Any]:
    """Return the first of `futures` to complete, by polling: on Windows, Ctrl-C cannot interrupt a wait."""
    while not (completed := wait(futures, 0.1, FIRST_COMPLETED).done):
        pass
    return completed.pop()


def _warm_up(options: Options) -> None:
    """Convert a tiny image while the first files decode, which loads the kernels and validates `options`."""
    test_image = np.indices((7, 7, 7), np.uint8).T.reshape(7, 49, 3) * 40  # more than 256 colours
    looks = DEFAULT_LOOKS if options.minimises_size else None
    convert(
        [Picture((test_image,))],
        replace(options, quality=None, max_bytes=None, looks=looks, k=options.most_colours, scale=1),
    )


@contextmanager
def _convert_memory_errors() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise InputError("image.out_of_memory") from error


class _MemoryBudget:
    def __init__(self, total_bytes: int) -> None:
        self._total_bytes = self._free_bytes = total_bytes
        self._queue_lock, self._release_condition = threading.Lock(), threading.Condition()

    @contextmanager
    def reserve(self, byte_count: int) -> Iterator[None]:
        byte_count = min(byte_count, self._total_bytes)
        # The queue lock admits one waiter at a time, so small images cannot starve a large one.
        with self._queue_lock, self._release_condition:
            self._release_condition.wait_for(lambda: self._free_bytes >= byte_count)
            self._free_bytes -= byte_count
        try:
            yield
        finally:
            with self._release_condition:
                self._free_bytes += byte_count
                self._release_condition.notify()
