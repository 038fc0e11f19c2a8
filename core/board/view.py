"""An axis-aligned rectangle in data coordinates: a chart's viewport, or the bounds that its layers cover."""

from typing import NamedTuple

import numpy as np

from ..run import Floats, Ints


class View(NamedTuple):
    x0: float
    x1: float
    y0: float
    y1: float

    @classmethod
    def from_points(cls, xy: Floats, margin: float = 0.1) -> View:
        """Return the bounding box of `xy`, padded by the fraction `margin`. Its area is never zero."""
        low, high = xy.min(axis=0), xy.max(axis=0)
        magnitude = np.maximum(np.abs(low), np.abs(high))
        padding = np.where(
            high - low > 1e-12 * magnitude, (high - low) * margin, np.where(magnitude > 0, magnitude / 10, 1)
        )
        return cls(*np.column_stack([low - padding, high + padding]).ravel().tolist())

    @property
    def size(self) -> Floats:
        return np.array([self.x1 - self.x0, self.y1 - self.y0])

    @property
    def centre(self) -> Floats:
        return np.array([self.x0 + self.x1, self.y0 + self.y1]) / 2

    @property
    def offset_digits(self) -> Ints:
        """The number of leading digits that the values on each axis share, as years do.

        A number in a caption needs that many additional significant digits.
        """
        return np.log10(1 + np.abs(self.centre / self.size)).astype(int)

    @property
    def corners(self) -> Floats:
        return np.array([[self.x0, self.y0], [self.x1, self.y1]])

    def pad(self, x_fraction: float, y_fraction: float) -> View:
        """Return this view, extended on both sides by fractions of its width and height."""
        dx, dy = (self.size * (x_fraction, y_fraction)).tolist()
        return View(self.x0 - dx, self.x1 + dx, self.y0 - dy, self.y1 + dy)

    def expand_to_include(self, xy: Floats, margin: float = 0.03) -> View:
        """Return this view, extended on each side that `xy` exceeds and padded there by `margin`."""
        low, high = self.corners
        new_low = np.minimum(low, xy.min(axis=0, initial=np.inf))
        new_high = np.maximum(high, xy.max(axis=0, initial=-np.inf))
        padding = (new_high - new_low) * margin
        expanded = np.column_stack(
            [new_low - padding * (new_low < low), new_high + padding * (new_high > high)]
        )
        return View(*expanded.ravel().tolist())

    def contains(self, other: View) -> bool:
        return self.x0 <= other.x0 and other.x1 <= self.x1 and self.y0 <= other.y0 and other.y1 <= self.y1

    def sample_x(self, count: int = 300) -> Floats:
        return np.linspace(self.x0, self.x1, count)

    def sample_grid(self, column_count: int = 112, row_count: int = 80) -> Floats:
        """Return evenly spaced points of shape (row_count, column_count, 2), starting at the bottom left."""
        return np.stack(
            np.meshgrid(self.sample_x(column_count), np.linspace(self.y0, self.y1, row_count)), axis=-1
        )
