"""Incremental fitting in time slices. The steps do not depend on the slicing."""

import inspect
import threading
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from ..board.renderer import NumberedStep
from ..run import Run, StepGenerator, Stop
from ..utils.recording import FitCall, RecordedRun, record_call

SLICE_SECONDS = 0.04  # the longest that an edit waits for a running fit
MAX_EAGER_WORK = 300_000  # rows × steps that `start_fit` computes at once, so a small fit arrives complete


class IncrementalRun[Step: NumberedStep](Run[Step]):
    """A run that is computed on demand. `steps` is one list that grows in place."""

    def __init__(self, generator: StepGenerator[Step], expected_step_count: int) -> None:
        """`expected_step_count` only scales `progress`."""
        self._generator, self._expected_step_count = generator, expected_step_count
        self._stop = Stop.UNFINISHED
        self.call: FitCall | None = None
        self._steps: list[Step] = []
        self._lock = threading.Lock()  # a download may finish the run while the board is advancing it

    @property
    def steps(self) -> list[Step]:  # type: ignore[override]
        return self._steps

    @property
    def stop(self) -> Stop:
        return self._stop

    @property
    def progress(self) -> float:
        """The completed fraction, 0–1. It increases with every step, because it is a cache key of scenes."""
        number = self._steps[-1].number if self._steps else 0
        return number / max(self._expected_step_count, number + 1) if self._stop == Stop.UNFINISHED else 1.0

    def advance(self, deadline: float) -> None:
        """Resume the fit until it ends or yields after `deadline`, a `time.perf_counter` value."""
        while self._stop == Stop.UNFINISHED and time.perf_counter() < deadline:
            self._resume()

    def compute_steps(self, step_count: int) -> None:
        """Resume the fit until it ends or has `step_count` steps."""
        while self._stop == Stop.UNFINISHED and len(self._steps) < step_count:
            self._resume()

    def _resume(self) -> None:
        with self._lock:
            try:
                if self._stop == Stop.UNFINISHED and (step := next(self._generator)) is not None:
                    self._steps.append(step)
            except StopIteration as stop_iteration:
                self._stop = stop_iteration.value


def iterate_fit[Step](
    fit: Callable[..., Run[Step]], /, *arguments: Any, **options: Any
) -> StepGenerator[Step]:
    """Return the generator behind a `fit` that is decorated with `run_to_end`."""
    return inspect.unwrap(fit)(*arguments, **options)


def start_fit[Step: NumberedStep](
    expected_step_count: int, fit: Callable[..., Run[Step]], points: Any, /, *arguments: Any, **options: Any
) -> Run[Step]:
    """Call `fit(points, …)`, but return an IncrementalRun if it needs more than MAX_EAGER_WORK."""
    run = IncrementalRun(iterate_fit(fit, points, *arguments, **options), expected_step_count)
    run.compute_steps(max(1, MAX_EAGER_WORK // max(1, len(points))))
    run.call = record_call(fit, points, *arguments, **options)
    return run if run.stop == Stop.UNFINISHED else RecordedRun(tuple(run.steps), run.stop, run.call)


def cache_by_step_count[Value](method: Callable[[Any], Value]) -> Callable[[Any], Value]:
    """Cache a lesson's method until its run gains a step."""
    key = f"_cached_{method.__name__}"

    @wraps(method)
    def get_value(lesson: Any) -> Value:
        step_count, cached = len(lesson.steps), vars(lesson).get(key)
        if cached is None or cached[0] != step_count:
            cached = vars(lesson)[key] = step_count, method(lesson)
        return cached[1]

    return get_value
