"""Spiral data that is independent of the lessons' presets, with random positions along the arms."""

import numpy as np


def sample_spirals(size, arms, turns, noise, rng):
    """Return points within radius 1 and their arms. `noise` is relative to the spacing 1 / (arms · turns)."""
    arm, position = np.arange(size) % arms, rng.uniform(0.1, 1, size)
    angle = 2 * np.pi * (turns * position + arm / arms)
    noiseless = position[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return noiseless + rng.normal(0, noise / (arms * turns), (size, 2)), arm
