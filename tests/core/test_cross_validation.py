from functools import partial

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from core import cross_validation, neighbours, splitting
from core.errors import InputError


@pytest.mark.parametrize("folds", [2, 5, 7])
def test_accuracy_matches_scikit_learn(folds):
    rng = np.random.default_rng(folds)
    t = rng.integers(2, size=83)
    x, names = rng.normal(size=(83, 3)) + t[:, None], np.array(["cat", "dog"])[t]
    split = PredefinedSplit(splitting.tickets(t) % folds)
    expected = np.mean(cross_val_predict(KNeighborsClassifier(5), x, names, cv=split) == names)
    fit = partial(neighbours.fit, k=5, standardise=False)
    assert 0.6 < expected < 1
    assert cross_validation.accuracy(fit, x, names, folds) == pytest.approx(expected)


def test_singleton_class_raises_input_error():
    fit, x = partial(neighbours.fit, k=1), [[0], [1], [9], [10]]
    assert cross_validation.accuracy(fit, x, [0, 0, 1, 1]) == 1
    with pytest.raises(InputError) as error:
        cross_validation.accuracy(fit, x, [0, 0, 0, 1])
    assert error.value.code == "fit.too_few_for_cross_validation"
