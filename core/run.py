"""The result of every fit: its steps, and the reason why it stopped."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


class Stop(StrEnum):
    CONVERGED = "converged"
    NOT_SEPARABLE = "not_separable"
    NO_FINITE_MAXIMUM = "no_finite_maximum"
    STEP_LIMIT = "step_limit"
    DIVERGED = "diverged"
    UNFINISHED = "unfinished"  # only on a page, which renders a long fit incrementally


@dataclass(frozen=True)
class Run[Step]:
    steps: tuple[Step, ...]
    stop: Stop

    @property
    def last(self) -> Step:
        return self.steps[-1]

    def table(self) -> Any:
        """Return the steps as a pandas DataFrame, with one row per step."""
        from .text import run_format

        return run_format.to_dataframe(self.steps)

    def __repr__(self) -> str:
        from .text import run_format

        return run_format.format_summary(self.steps, self.stop)


# A resumable fit. It yields each step, the first immediately, and None wherever else it can be suspended. It
# returns the stop reason.
type StepGenerator[Step] = Generator[Step | None, None, Stop]


def collect_run[Step](generator: StepGenerator[Step]) -> Run[Step]:
    steps = []
    try:
        while True:
            if (step := next(generator)) is not None:
                steps.append(step)
    except StopIteration as stop_iteration:
        return Run(tuple(steps), stop_iteration.value)


def run_to_end[**Arguments, Step](
    generate_steps: Callable[Arguments, StepGenerator[Step]],
) -> Callable[Arguments, Run[Step]]:
    """Decorate a step generator so that a call returns the complete `Run`. Lessons run it incrementally."""

    @wraps(generate_steps)
    def fit(*arguments: Arguments.args, **options: Arguments.kwargs) -> Run[Step]:
        return collect_run(generate_steps(*arguments, **options))

    return fit


def select_step_indices(count: int, max_count: int) -> list[int]:
    """Return at most `max_count` of `count` step indices: the first ones, then evenly spaced to the last."""
    if count <= max_count:
        return list(range(count))
    head_count = max_count // 2
    tail = np.linspace(head_count, count - 1, max_count - head_count).round().astype(int)
    return [*range(head_count), *tail.tolist()]
