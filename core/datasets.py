"""Seeded synthetic data sets. Each takes `size`, `noise` (a factor on its default noise) and `seed`.

Coordinates are rounded, so that a step can be checked by hand.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from . import checks
from .run import Floats, Ints

Curve = Callable[[Floats], Floats]
Sampler = Callable[[int, float, Generator], tuple[Floats, Ints]]  # size, noise, rng -> points, labels
MAX_POINTS = 1_000_000


@dataclass(frozen=True)
class Dataset:
    points: Floats  # (n_samples, 2); for a curve, the columns are x and t
    labels: Ints | None = None  # each point's class or generating cluster: 0, 1, …
    curve: Curve | None = None  # the true function of a regression data set


class Preset(Protocol):
    def __call__(self, size: int = ..., noise: float = ..., seed: int = ...) -> Dataset: ...


def _validate_arguments(size: int, noise: float, seed: int) -> tuple[int, float, Generator]:
    return (
        checks.validate_integer("size", size, 1, MAX_POINTS),
        checks.validate_non_negative("noise", noise),
        checks.create_rng(seed),
    )


def _create_preset(sampler: Sampler, default_size: int) -> Preset:
    def generate_dataset(size: int = default_size, noise: float = 1.0, seed: int = 0) -> Dataset:
        points, labels = sampler(*_validate_arguments(size, noise, seed))
        return Dataset(points.round(1) + 0.0, labels)  # adding 0 turns −0.0 into 0.0

    return generate_dataset


def _sample_noise(size: int, rng: Generator) -> Floats:
    """Return Gaussian noise truncated at 2.5 σ, so that blobs stay within the plot and do not merge."""
    radius = np.sqrt(-2 * np.log(rng.uniform(np.exp(-(2.5**2) / 2), 1, size)))
    return radius[:, None] * _sample_directions(size, rng)


def _sample_directions(size: int, rng: Generator) -> Floats:
    angle = rng.uniform(0, 2 * np.pi, size)
    return np.column_stack([np.cos(angle), np.sin(angle)])


def _create_blob_sampler(
    centres: ArrayLike, scales: ArrayLike, blob_cycle: ArrayLike | None = None
) -> Sampler:
    """Return a sampler that assigns points to blobs cyclically. `scales` broadcasts against `centres`."""
    means = np.array(centres, float)
    deviations = np.broadcast_to(scales, means.shape)

    def sample_points(size: int, noise: float, rng: Generator) -> tuple[Floats, Ints]:
        blob = np.resize(np.arange(len(means)) if blob_cycle is None else blob_cycle, size)
        return means[blob] + noise * deviations[blob] * _sample_noise(size, rng), blob

    return sample_points


def _sample_rings(size: int, noise: float, rng: Generator) -> tuple[Floats, Ints]:
    is_inner = np.arange(size) % 2
    radius = np.where(is_inner, 6.0, 19.0) + 1.6 * noise * _sample_noise(size, rng)[:, 0]
    return (5, -5) + radius[:, None] * _sample_directions(size, rng), is_inner


def _sample_blobs_with_outlier(size: int, noise: float, rng: Generator) -> tuple[Floats, Ints]:
    points, labels = _create_blob_sampler([(-6, -18), (3, 5)], 4.5)(size, noise, rng)
    points[-1], labels[-1] = (-11, -29), 1  # on the far side of the other class
    return points, labels


def _sample_xor(size: int, noise: float, rng: Generator) -> tuple[Floats, Ints]:
    points, blob = _create_blob_sampler([(-7, -17), (17, -17), (17, 7), (-7, 7)], 4.0)(size, noise, rng)
    return points, blob % 2


def _sample_moons(size: int, noise: float, rng: Generator) -> tuple[Floats, Ints]:
    moon, angle = np.arange(size) % 2, rng.uniform(0, np.pi, size)
    upper = 13.5 * np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    return (5, -5) + upper * (1 - 2 * moon[:, None]) + 1.8 * noise * _sample_noise(size, rng), moon


def _create_spiral_sampler(arm_count: int, turns: float) -> Sampler:
    def sample_points(size: int, noise: float, rng: Generator) -> tuple[Floats, Ints]:
        arm, position = np.arange(size) % arm_count, np.linspace(0.1, 1, size)
        angle = 2 * np.pi * (turns * position + arm / arm_count)
        noiseless = 22 * position[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
        return (5, -5) + noiseless + 0.7 * noise * _sample_noise(size, rng), arm

    return sample_points


def _create_curve_preset(
    curve: Curve, x_max: float, deviation: float, default_size: int, outlier_offset: float = 0.0
) -> Preset:
    """Return a preset with evenly spaced x on [0, `x_max`]. `outlier_offset` shifts the point at 2/3."""

    def generate_dataset(size: int = default_size, noise: float = 1.0, seed: int = 0) -> Dataset:
        size, noise, rng = _validate_arguments(size, noise, seed)
        x = np.linspace(0, x_max, size).round(2)
        t = curve(x) + noise * deviation * rng.normal(size=size)
        t[2 * size // 3] += outlier_offset
        return Dataset(np.column_stack([x, t.round(2) + 0.0]), curve=curve)

    return generate_dataset


CLASSES: dict[str, Preset] = {
    "two_clouds": _create_preset(_create_blob_sampler([(18, 6), (-2, -6)], 4.5), 40),
    "overlap": _create_preset(_create_blob_sampler([(0, -10), (10, 0)], 7.5), 60),
    "xor": _create_preset(_sample_xor, 60),
    "outlier": _create_preset(_sample_blobs_with_outlier, 40),
    "rings": _create_preset(_sample_rings, 80),
    "moons": _create_preset(_sample_moons, 100),
    "spirals": _create_preset(_create_spiral_sampler(2, 1.5), 200),
    "three_spirals": _create_preset(_create_spiral_sampler(3, 1.0), 210),
    "three_clouds": _create_preset(_create_blob_sampler([(-8, -16), (19, -13), (4, 8)], 4.2), 45),
}

CURVES: dict[str, Preset] = {
    "x_sin_x": _create_curve_preset(lambda x: x * np.sin(x), 10, 1.0, 21),
    "sine": _create_curve_preset(lambda x: 5 * np.sin(2 * np.pi * x / 10), 10, 1.5, 11),
    "line": _create_curve_preset(lambda x: 1 + 2 * x, 1, 0.2, 11),
    "outlier": _create_curve_preset(lambda x: x - 5, 10, 0.5, 21, outlier_offset=-9),
    "step": _create_curve_preset(lambda x: np.where(x < 5, -4.0, 4.0), 10, 0.4, 26),
}

CLUSTERS: dict[str, Preset] = {
    "three_clouds": _create_preset(_create_blob_sampler([(-8, -16), (19, -13), (4, 8)], 4.2), 90),
    "uneven": _create_preset(
        _create_blob_sampler([(-2, -5), (22, 2), (22, -12)], [[7.0], [1.5], [1.5]], [0, 1, 2] + [0] * 7), 150
    ),
    "rings": _create_preset(_sample_rings, 160),
    "many": _create_preset(
        _create_blob_sampler([(x, y) for x in (-12, 5, 22) for y in (-22, -5, 12)], 2.4), 180
    ),
    "stretched": _create_preset(_create_blob_sampler([(5, -15), (5, -5), (5, 5)], (10, 1.1)), 150),
}
