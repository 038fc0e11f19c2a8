"""A straight line's error over the plane of its two weights, as a contour map or a surface."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ... import line, polynomial
from ...board import drawing
from ...board.layers import Axes, Label, Layer, Markers, Path
from ...board.points import Points
from ...board.renderer import Surface
from ...board.view import View
from ...numerics.scaling import Scaling
from ...run import Floats

CONTOUR_COUNT, SHADE_COUNT = 9, 48
SHADE_RGB = (70, 140, 215)  # legible on light and dark backgrounds


def compute_weights_through(handles: Floats) -> Floats:
    """Return (w0, w1) of the line through the two `handles`."""
    (x0, y0), (x1, y1) = handles
    slope = (y1 - y0) / (x1 - x0)
    return np.array([y0 - slope * x0, slope])


@dataclass(frozen=True)
class ErrorSurface:
    """The error as a function of the scaled weights, which apply to x after `scaling`."""

    points: Points
    scaling: Scaling

    @cached_property
    def z(self) -> Floats:
        return self.scaling.apply(self.points.xy[:, :1])[:, 0]

    @cached_property
    def optimum(self) -> polynomial.Step:
        return polynomial.fit(self.z, self.points.xy[:, 1], 1).last

    @cached_property
    def optimal_weights(self) -> Floats:
        return np.append(self.optimum.weights, 0.0)[:2]  # the slope is 0 if all x are equal

    @cached_property
    def axes(self) -> Axes:
        """Centred on the minimum, and wide enough for any line across the board, so that drags keep them."""
        x0, x1, y0, y1 = self.points.default_bounds
        extreme_weights = [
            compute_weights_through(np.array([(x0, left), (x1, right)]))
            for left in (y0, y1)
            for right in (y0, y1)
        ]
        half_size = np.abs(
            [self.scaling.scale_weights(w) - self.optimal_weights for w in extreme_weights]
        ).max(axis=0)
        bounds = View.from_points(
            np.array([self.optimal_weights - half_size, self.optimal_weights + half_size]), 0.02
        )
        # With equal scales, the descent visibly crosses the contours at right angles.
        return Axes(bounds, ("w₀", "w₁"), equal_aspect=bool(half_size.max() < 3 * half_size.min()))

    @cached_property
    def curvatures(self) -> Floats:
        """The eigenvalues of ΦᵀΦ, without the 0 that it has if all x are equal."""
        φ = self.scaling.build_design_matrix(self.points.xy[:, :1])
        return np.linalg.svdvals(φ)[: self.optimum.number + 1] ** 2

    def compute_convergence_speed(self, rate: float) -> float:
        """Return the fraction of the distance to the minimum that a step covers in its slowest direction."""
        return float(np.minimum(rate * self.curvatures, 2 - rate * self.curvatures).min())

    def compute_errors(self, grid: Floats) -> Floats:
        return line.error_surface(self.z, self.points.xy[:, 1], grid[0, :, 0], grid[:, 0, 1])

    def draw_contours(self, minimum_label: str) -> list[Layer]:
        render_bounds = self.axes.default_bounds
        if self.axes.equal_aspect:  # the chart then extends beyond its bounds
            render_bounds = render_bounds.pad(*(0.8 * render_bounds.size.max() / render_bounds.size - 0.5))
        grid = render_bounds.sample_grid(61, 61)
        # The square root turns the paraboloid into a cone, whose contours are evenly spaced.
        height = np.sqrt(np.maximum(self.compute_errors(grid) - self.optimum.error, 0))
        height /= height.max() or 1
        levels = (np.arange(1, CONTOUR_COUNT + 1) / (CONTOUR_COUNT + 1)) ** 1.6
        contour_lines = drawing.join_polylines(
            [drawing.compute_contour(grid, height, level) for level in levels]
        )
        palette = np.array(
            [(*SHADE_RGB, 130 * (1 - i / SHADE_COUNT) ** 3) for i in range(SHADE_COUNT + 1)], np.uint8
        )
        shading = drawing.create_indexed_raster(
            (height[::-1] * SHADE_COUNT).round().astype(np.uint8), palette, render_bounds
        )
        return [
            shading,
            Path(contour_lines, "c0", width=0.7),
            Markers([self.optimal_weights], "paper", symbol="star", above=False),
            Label(
                [self.optimal_weights + self.axes.default_bounds.size * (0, 0.02)],
                "muted",
                text=minimum_label,
            ),
        ]

    def create_surface(self) -> Surface:
        grid = self.axes.default_bounds.sample_grid(41, 41)
        return Surface(grid[0, :, 0], grid[:, 0, 1], self.compute_errors(grid), "E")
