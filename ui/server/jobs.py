"""Background jobs, for work too slow for a script thread. All visitors share two FIFO queues.

Small images have their own queue, so that they never wait behind large ones.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from core.errors import InputError
from core.utils import limits

MAX_SMALL_IMAGE_PIXELS = 1_500_000


class JobQueue:
    def __init__(self, worker_count: int) -> None:
        self.pool = ThreadPoolExecutor(worker_count, thread_name_prefix="job")
        self.unfinished: list[Future[object]] = []


SMALL_IMAGE_QUEUE = JobQueue(1)
LARGE_IMAGE_QUEUE = JobQueue(max(1, int(limits.read_limit("FITSCOPE_WORKERS", 1))))


class Job[T]:
    def __init__(self, function: Callable[[], T], pixel_count: int) -> None:
        self.submit_time = time.monotonic()
        self._queue = LARGE_IMAGE_QUEUE if pixel_count > MAX_SMALL_IMAGE_PIXELS else SMALL_IMAGE_QUEUE
        self._future = self._queue.pool.submit(_call_catching_errors, function)
        self._queue.unfinished.append(self._future)  # type: ignore[arg-type]
        self._future.add_done_callback(self._queue.unfinished.remove)  # type: ignore[arg-type]

    @property
    def queue_position(self) -> int:
        """The number of jobs ahead of this one, or 0 once it has started."""
        unfinished = self._queue.unfinished.copy()
        is_waiting = self._future in unfinished and not self._future.running()
        return unfinished.index(self._future) if is_waiting else 0  # type: ignore[arg-type]

    @property
    def is_cancelled(self) -> bool:
        return self._future.cancelled()

    def is_done(self, timeout: float = 0) -> bool:
        """Return whether the job has ended, after waiting up to `timeout` seconds for it."""
        return self._future.done() or bool(wait([self._future], timeout).done)

    def get_result(self) -> T:
        """Block until the job ends, then return its value or raise its InputError."""
        outcome = self._future.result()
        if isinstance(outcome, InputError):
            raise outcome.copy_without_traceback()
        return outcome

    def cancel(self) -> None:
        """Remove the job from its queue. A running job is not interrupted."""
        self._future.cancel()


def _call_catching_errors[T](function: Callable[[], T]) -> T | InputError:
    try:
        return function()
    except InputError as error:
        return error.copy_without_traceback()
    except MemoryError:
        return InputError("image.out_of_memory")
