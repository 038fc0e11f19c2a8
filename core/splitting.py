"""Stratified, deterministic selection of a test set."""

import numpy as np
from numpy.typing import NDArray

from .run import Floats, Ints

GOLDEN_RATIO_CONJUGATE = (np.sqrt(5) - 1) / 2  # its multiples modulo 1 are a low-discrepancy sequence
TEST_FRACTIONS = (0.1, 0.2, 0.25, 0.3, 0.4, 0.5)  # those that the lessons offer
TOTAL_WEIGHT = 2  # of an error in the test set's total size, relative to one in a class


def tickets(t: Ints) -> Ints:
    """Return each point's rank within its class: 0, 1, 2, … `t` holds the class indices 0, 1, …"""
    order = np.argsort(t, kind="stable")
    return (np.arange(len(t)) - np.searchsorted(t[order], t[order]))[np.argsort(order)]


def held_out(t: Ints, fraction: float, ticket: Ints) -> NDArray[np.bool_]:
    """Return a mask of the test set, which has about `fraction` of each class in `t`.

    A point's `ticket` determines its set, so adding or removing other points does not move it.
    """
    is_test = _to_quantiles(ticket) < fraction
    classes, first_rows = np.unique(t, return_index=True)
    is_test[first_rows[~np.isin(classes, t[~is_test])]] = False  # every class keeps a training point
    return is_test


def create_split_keys(t: Ints) -> Ints:
    """Return keys for `held_out` with which a whole percentage holds out the nearest number of points.

    The keys of `tickets` only approach that number as the classes grow.
    """
    order = np.lexsort((_to_quantiles(tickets(t)), t))
    class_quantiles = (tickets(t[order]) + 0.5) / np.bincount(t)[t[order]]
    # Interleaving the classes rounds the total once, instead of once for each class.
    order = order[np.argsort(class_quantiles, kind="stable")]
    keys = np.empty(len(t), int)
    keys[order] = KEY_BY_PERCENTILE[(100 * np.arange(len(t)) + 50) // max(len(t), 1)]
    return keys


def select_split_key(keys: Ints, is_same_class: NDArray[np.bool_]) -> int:
    """Return the key of a point that joins those with `keys`, of which `is_same_class` marks its class.

    It minimises the squared error of the test set's size, in total and in that class, over TEST_FRACTIONS.
    """
    fractions = np.array(TEST_FRACTIONS)
    is_test = _to_quantiles(keys)[:, None] < fractions
    would_be_test = _to_quantiles(KEY_BY_PERCENTILE)[:, None] < fractions
    total_costs, class_costs = (
        np.sum((group.sum(axis=0) + would_be_test - (len(group) + 1) * fractions) ** 2, axis=1)
        for group in (is_test, is_test[is_same_class])
    )
    return int(KEY_BY_PERCENTILE[np.argmin(TOTAL_WEIGHT * total_costs + class_costs)])


def _to_quantiles(keys: Ints) -> Floats:
    """Return the test fraction, in (0, 1], above which each of `keys` is held out."""
    return 1 - keys * GOLDEN_RATIO_CONJUGATE % 1


# A key for each percentile of `_to_quantiles`. Stored links hold keys, so their meaning cannot change.
KEY_BY_PERCENTILE = 1 + np.unique(np.floor(100 * _to_quantiles(np.arange(1, 1000))), return_index=True)[1]
