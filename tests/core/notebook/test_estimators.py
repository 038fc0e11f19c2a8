import pickle
import re

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone, is_regressor
from sklearn.cluster import DBSCAN, KMeans
from sklearn.ensemble import IsolationForest, RandomForestClassifier, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

from core import notebook
from core.errors import InputError
from core.text import translate
from tests.support.messages import match_message
from tests.support.notebook import WidgetClient

ESTIMATORS = [
    SVC(),
    DecisionTreeClassifier(),
    RandomForestClassifier(5),
    StackingClassifier([("tree", DecisionTreeClassifier())], cv=2),
    make_pipeline(StandardScaler(copy=False), SVC(kernel="linear")),
    GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, cv=2),
    SVR(),
    IsotonicRegression(),
    GaussianProcessRegressor(),
    make_pipeline(PolynomialFeatures(3), LinearRegression()),
    KMeans(15),
    GaussianMixture(3),
    IsolationForest(n_estimators=5),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_board_refits_a_clone_after_each_edit(estimator):
    pickled = pickle.dumps(estimator)
    board = notebook.board(estimator)
    view, initial_points = WidgetClient(board), board.points
    initial_layers = view.frame["layers"]
    view.send_action("add", at=[7, -3], label=0)
    assert view.frame["layers"] != initial_layers
    assert np.array_equal(board.points, [*initial_points, [7, -3]])
    assert re.search(r"\(3, 3\)|x = 3\b", view.send_request(probe=[3, 3])["note"]["text"])

    model, points = board.run.last.model, board.points
    x, t = (points[:, :1], points[:, 1]) if is_regressor(model) else (points, board.labels)
    assert np.array_equal(clone(model).fit(x.copy(), t).predict(x.copy()), board.run.last.predict(x.copy()))
    view.send_action("undo")
    assert view.frame["layers"] == initial_layers, "a randomised model is reproduced too"
    assert pickle.dumps(estimator) == pickled


def test_drawn_boundary_matches_decision_function():
    board = notebook.board(LogisticRegression(), example="overlap")
    [boundary] = [layer for layer in WidgetClient(board).frame["layers"] if layer.get("width") == 2]
    model, xy = board.run.last.model, np.array(boundary["xy"], float)
    distances = model.decision_function(xy[np.isfinite(xy[:, 0])]) / np.linalg.norm(model.coef_)
    assert np.abs(distances).max() < 0.3, "the plot is 50 units wide"


def test_estimator_receives_original_labels():
    estimator = DecisionTreeClassifier(class_weight={"cat": 1, "dog": 2})
    view = WidgetClient(notebook.board(estimator, [[0, 0], [1, 1], [5, 5]], ["cat", "cat", "dog"]))
    assert match_message("notebook.estimator.classified", correct=3, count=3).search(view.frame["caption"])
    expected = translate("notebook.estimator.probe_likely", point="(6, 6)", name="dog", p="100.0%")
    assert view.send_request(probe=[6, 6])["note"]["text"] == expected


def test_frozen_estimator_is_not_refitted():
    x = np.random.default_rng(0).normal(size=(99, 2))
    view = WidgetClient(
        notebook.board(FrozenEstimator(SVC().fit(x, x[:, 0] > 0)), [[-1, 0], [1, 0]], [True, False])
    )
    assert match_message("notebook.estimator.classified", correct=0, count=2).search(view.frame["caption"])
    assert "support" not in view.reply["scene"]["footnote"]


class FailingClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, x, t):
        raise RuntimeError("summary\n\nsecond paragraph")

    def predict(self, x):
        return x


class NanRegressor(RegressorMixin, BaseEstimator):
    def fit(self, x, t):
        return self

    def predict(self, x):
        return np.full(len(x), np.nan)


@pytest.mark.parametrize(
    ("estimator", "key", "cause"),
    [
        (FailingClassifier(), "fit_failed", "(RuntimeError: summary)"),
        (SVC(C=-1), "fit_failed", "The 'C' parameter"),
        (KNeighborsClassifier(99), "predict_failed", "(ValueError: Expected n_neighbors"),
        (NanRegressor(), "predict_failed", f"({translate('fit.not_finite')} (predict(x) contains nan))"),
    ],
)
def test_estimator_failure_is_captioned_and_keeps_points(estimator, key, cause):
    board = notebook.board(estimator)
    view, count = WidgetClient(board), len(board.points)
    view.send_action("add", at=[1, 1], label=0)
    assert match_message(f"notebook.estimator.{key}", name=repr(estimator)).search(view.frame["caption"])
    assert cause in view.frame["caption"]
    assert len(view.reply["points"]["x"]) == count + 1


def test_estimator_warning_is_captured_and_displayed(recwarn):
    view = WidgetClient(notebook.board(LogisticRegression(max_iter=1)))
    assert "ConvergenceWarning" in view.reply["scene"]["footnote"]
    assert not recwarn


@pytest.mark.parametrize(
    ("subject", "code", "name"),
    [(SVC, "not_an_instance", "SVC"), (DBSCAN(), "no_predict", "DBSCAN"), (3, "invalid_type", "int")],
)
def test_unsupported_subject_raises_input_error(subject, code, name):
    with pytest.raises(InputError) as error:
        notebook.board(subject)
    assert (error.value.code, error.value.values) == (f"notebook.estimator.{code}", {"name": name})


def test_shuffling_splitter_takes_the_board_seed():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 5]}, cv=KFold(3, shuffle=True))

    def get_scores(seed):
        results = notebook.board(search, example="overlap", seed=seed).run.last.model.cv_results_
        return [results[f"split{fold}_test_score"].tolist() for fold in range(3)]

    assert get_scores(1) == get_scores(1) != get_scores(2)
    assert search.cv.random_state is None


def test_estimator_that_lacks_predict_after_fitting_is_reported():
    expected = translate("notebook.estimator.no_predict", name="LocalOutlierFactor")
    assert expected in WidgetClient(notebook.board(LocalOutlierFactor())).frame["caption"]
