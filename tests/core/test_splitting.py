"""A test set is as large as its label says, and a stored one does not change."""

import numpy as np
import pytest

from core import splitting
from core.board.protocol import Add, Clear
from core.session.persistence import link, serialization
from core.session.workspace import Workspace
from core.splitting import TEST_FRACTIONS
from tests.support.lessons import create_controller, get_points

# By test fraction, the rows of the perceptron's example that versions 1 and 2 hold out.
STORED_TEST_ROWS = {0.1: [16, 17], 0.25: [6, 7, 16, 17, 22, 23, 32, 33]}


@pytest.mark.parametrize("fraction", TEST_FRACTIONS)
def test_test_set_has_nearest_size_for_any_class_sizes(fraction, fuzz_seed):
    rng = np.random.default_rng(fuzz_seed)
    for class_count in [2, 3, 4, 5, 6] * 20:
        sizes = rng.integers(3, 60, class_count)
        t = rng.permutation(np.repeat(np.arange(class_count), sizes))
        is_test = splitting.held_out(t, fraction, splitting.create_split_keys(t))
        assert abs(is_test.sum() - fraction * len(t)) <= 0.5 + 1e-9
        assert np.abs(np.bincount(t, is_test) - fraction * sizes).max() <= class_count / 2


@pytest.mark.parametrize(("fraction", "expected"), [(0.1, [2, 2]), (0.25, [5, 5])])
def test_example_holds_out_its_fraction_of_each_class(fraction, expected):
    points = get_points(create_controller("perceptron"))
    assert np.bincount(points.label[points.get_test_mask(fraction)]).tolist() == expected


@pytest.mark.parametrize("labels", [np.arange(40) % 2, np.arange(40) // 20])
@pytest.mark.parametrize("clears", [False, True])
def test_added_points_keep_test_set_within_one_point_of_its_size(labels, clears):
    state = create_controller("perceptron").state.with_edits([Clear()] * clears)
    for x, label in enumerate(labels.tolist()):
        points = (state := state.with_edits([Add((x, 0), label)])).point_set.to_points()
        sizes = [points.get_test_mask(fraction).sum() for fraction in TEST_FRACTIONS]
        assert sizes == pytest.approx(len(points) * np.array(TEST_FRACTIONS), abs=1 + 1e-9)
    assert sizes == pytest.approx(len(points) * np.array(TEST_FRACTIONS))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("fraction", STORED_TEST_ROWS)
def test_old_link_keeps_its_test_set_when_opened_and_saved_again(version, fraction):
    saved = serialization.serialise_state(
        create_controller("perceptron").state.with_setting("held_out", fraction)
    )
    assert saved.points.split_keys is None
    saved.version = version
    for _ in range(2):
        controller = serialization.open_saved_lesson(Workspace(), link.decode_link(link.pack_json(saved)))
        test_mask = controller.get_lesson("en").split.test_mask
        assert np.flatnonzero(test_mask).tolist() == STORED_TEST_ROWS[fraction]
        saved = serialization.serialise_state(controller.state)
