"""Recording of a fit's arguments in its run, so that a host can plot the run with its points."""

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import numpy as np

from ..run import Run
from . import hooks


@dataclass(frozen=True)
class FitCall:
    algorithm: str  # its module's name
    points: Any  # as passed; None if they have more columns than a board can show
    targets: Any  # labels or numbers; None for clustering
    options: dict[str, Any]


@dataclass(frozen=True, repr=False)
class RecordedRun[Step](Run[Step]):
    call: FitCall = field(compare=False)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return hooks.display_run(self, **options)


def record_call(fit: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> FitCall:
    """Return the arguments of a call to `fit`. The data is copied, since the caller may mutate it."""
    bound = inspect.signature(fit).bind(*arguments, **keywords)
    bound.apply_defaults()
    options = dict(bound.arguments)
    points, targets = options.pop(next(iter(options))), options.pop("labels", options.pop("t", None))
    if np.shape(points)[1:] > (2,):
        points = targets = None
    return FitCall(fit.__module__.rpartition(".")[2], copy(points), copy(targets), options)


def record_arguments[**Arguments, Step](
    fit: Callable[Arguments, Run[Step]],
) -> Callable[Arguments, Run[Step]]:
    @wraps(fit)
    def fit_and_record(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Run[Step]:
        run = fit(*arguments, **keywords)
        return RecordedRun(run.steps, run.stop, record_call(fit, *arguments, **keywords))

    # `wraps` would show help() the return annotation of a generator under `run_to_end`.
    vars(fit_and_record)["__signature__"] = inspect.signature(fit).replace(return_annotation=Run)
    return fit_and_record
