"""A step together with the preprocessing that its lesson did outside the run."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...numerics.scaling import Scaling
from ...run import Floats

POINT_METHODS = ("predict", "probabilities", "compute_outputs")


class PipelineStep:
    """A picklable proxy for `step` whose POINT_METHODS take untransformed board coordinates.

    Points are scaled by `scaling` and then passed to `expand`. With two classes, `threshold` is the minimum
    probability at which the second is predicted.
    """

    def __init__(
        self, step: Any, scaling: Scaling, expand: Callable[[Floats], Floats], threshold: float | None = None
    ) -> None:
        self.__wrapped__, self._scaling, self._expand, self._threshold = step, scaling, expand, threshold

    def __getattr__(self, name: str) -> Any:
        if name == "__wrapped__":  # not yet set while unpickling
            raise AttributeError(name)
        if name == "predict" and self._threshold is not None:
            return self._predict_by_threshold
        attribute = getattr(self.__wrapped__, name)
        return (lambda points: attribute(self._transform(points))) if name in POINT_METHODS else attribute

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def _transform(self, points: ArrayLike) -> Floats:
        return self._expand(self._scaling.apply(checks.validate_points(points, len(self._scaling.centre))))

    def _predict_by_threshold(self, points: ArrayLike) -> np.ndarray:
        return self.classes[(self.probabilities(points)[:, 1] >= self._threshold).astype(int)]
