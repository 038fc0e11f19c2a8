"""A run's repr, DataFrame and playback widget."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from core import data, datasets, kmeans, line, logistic, neighbours, network, notebook, perceptron, polynomial
from core.lessons import registry
from core.lessons.number_format import format_percent
from core.notebook.playback import Playback
from tests.support.minimal_lesson import register_minimal_lesson
from tests.support.notebook import WidgetClient

IRIS = data.iris()
PETALS = IRIS.columns("petal_length_cm", "petal_width_cm")
FLOWERS = np.hstack([PETALS, IRIS.columns("sepal_length_cm", "sepal_width_cm")])
SPECIES = np.array(IRIS.label_names)[IRIS.labels]
X, T = datasets.CURVES["x_sin_x"]().points.T
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"

RUNS = {
    "line": lambda: line.fit(X, T),
    "diverging line": lambda: line.fit(X, T, rate=5),
    "polynomial": lambda: polynomial.fit(x=list(X), t=list(T), degree=6, ridge=0.37),
    "perceptron": lambda: perceptron.fit(PETALS, SPECIES == "setosa", start=[1, 2, 3], rate=0.7),
    "many classes": lambda: perceptron.fit(PETALS, SPECIES, max_steps=30),
    "gapped labels": lambda: logistic.fit(PETALS, IRIS.labels * 2, method="gradient", max_steps=9),
    "neighbours": lambda: neighbours.fit(PETALS, SPECIES, 40),
    "k-means": lambda: kmeans.fit(PETALS, 14),
    "k-means from centres": lambda: kmeans.fit(PETALS, 2, start=[[0, 0], [1, 1]], similarity="manhattan"),
    "one column of classes": lambda: logistic.fit(PETALS[:, 0], SPECIES),
    "one column of clusters": lambda: kmeans.fit([0, 1, 9], 2),
    "fifteen classes": lambda: neighbours.fit(PETALS, np.arange(150) // 10, 3),
    "network": lambda: network.fit(PETALS, SPECIES, (3,), epochs=4),
    "network's curve": lambda: network.fit_curve(X, T, (3,), epochs=4),
    "network's surface": lambda: network.fit_curve(PETALS, FLOWERS[:, 2], (3,), epochs=4),
}


@pytest.mark.parametrize("name", RUNS)
def test_run_has_short_repr_table_and_playback(name):
    run = RUNS[name]()
    assert len(repr(run)) < 450
    assert len(repr(run).splitlines()) <= 4
    assert list(run.table().index) == [step.number for step in run.steps]

    view = WidgetClient(Playback(run))
    assert len(view.reply["points"]["x"]) == len(run.call.points)
    assert view.reply["scene"]["steps"] == [step.number for step in run.steps]
    frames = view.fetch_frames()
    assert all(frame["caption"] for frame in frames)
    assert frames[-1]["layers"]


def test_four_column_run_has_repr_but_no_board():
    run = kmeans.fit(FLOWERS, 3)
    assert "converged" in repr(run)
    assert f"objective={run.last.objective:.5g}" in repr(run)
    assert run._repr_mimebundle_() is None
    assert run.call.points is None, "a wide table is not kept"
    assert repr(pickle.loads(pickle.dumps(run))) == repr(run)


def test_table_contains_step_fields():
    run = perceptron.fit(PETALS, SPECIES == "setosa")
    table = run.table()
    assert table["mistakes"].tolist() == [step.mistakes for step in run.steps]
    assert table["weights[2]"].tolist() == [step.weights[2] for step in run.steps]
    assert table["corrected"].tolist() == [pd.NA, *(step.corrected for step in run.steps[1:])]
    assert polynomial.fit(X, T, 2).table()["weights[2]"].isna().tolist() == [True, True, False]


def test_playback_uses_lesson_captions_with_run_options_and_names():
    frame = pd.DataFrame(PETALS, columns=["length", "width"])
    run = perceptron.fit(frame, np.where(SPECIES == "setosa", "yes", "no"), rate=0.37, standardise=False)
    frame[:] = 0
    view = WidgetClient(Playback(run))
    assert view.reply["scene"]["axes"]["axis_names"] == ["length", "width"]
    assert view.reply["scene"]["setup"]["classes"] == ["no", "yes"]
    assert view.reply["points"]["x"] == PETALS[:, 0].tolist()
    assert "+ 0.37 × 1 × (1, 1.4, 0.2)" in str(view.fetch_frames()[1]["arithmetic"])


def test_missing_anywidget_message_names_the_extra(monkeypatch):
    run = line.fit(X, T)
    assert run._repr_mimebundle_()[0].keys() == {WIDGET_MIME_TYPE, "text/plain"}
    monkeypatch.setitem(sys.modules, "anywidget", None)
    assert "fitscope[notebook]" in run._repr_mimebundle_()["text/plain"]
    with pytest.raises(ImportError, match=r"fitscope\[notebook\]"):
        notebook.board("perceptron")


def test_run_display_imports_notebook_lazily():
    code = (
        "import sys; from core import line; run = line.fit([0, 1], [0, 1]);"
        f"assert 'core.notebook' not in sys.modules;"
        f"assert {WIDGET_MIME_TYPE!r} in run._repr_mimebundle_()[0]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", [*registry.LESSONS, "minimal"])
def test_run_of_any_registered_lesson_plays_and_has_a_table(name):
    with register_minimal_lesson():
        board = notebook.board(name)
        run = board.run
        assert WIDGET_MIME_TYPE in run._repr_mimebundle_()[0]
        assert WidgetClient(Playback(run)).reply["scene"]["steps"] == list(run.table().index)
    assert repr(pickle.loads(pickle.dumps(run))) == repr(run)


CLASSIFIERS = [
    name for name in registry.LESSONS if registry.get_lesson_class(name).dataset_group.name == "classes"
]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {"example": "iris", "held_out": 0.0}) for name in CLASSIFIERS),
        ("perceptron", {"example": "iris", "degree": 2}),
        ("logistic", {"example": "penguins", "degree": 3}),
        ("logistic", {"threshold": 0.9}),
        ("network", {"example": "penguins", "inputs": ["x", "xy"]}),
        ("spam", {}),
        ("spam", {"threshold": 0.9}),
        ("spam", {"classifier": "perceptron"}),
    ],
    ids=str,
)
def test_predict_matches_displayed_accuracy(name, settings):
    board = notebook.board(name, **settings)
    run, frames = pickle.loads(pickle.dumps(board.run)), WidgetClient(Playback(board.run)).fetch_frames()
    for index in range(4) if name == "compare" else [-1]:
        accuracy = np.mean(run.steps[index].predict(board.points) == board.labels)
        assert format_percent(accuracy) in frames[index]["score"]


@pytest.mark.parametrize("name", ["line", "polynomial", "network_curve"])
def test_predict_matches_drawn_curve(name):
    board = notebook.board(name)
    layers = WidgetClient(Playback(board.run)).fetch_frames()[-1]["layers"]
    x, f = np.array(next(layer["xy"] for layer in layers if layer.get("transition_key") == "curve")).T
    inside = (np.abs(x - x.mean()) < np.ptp(x) / 4) | (len(x) == 2)  # far ends are clipped
    assert board.run.last.predict(x[inside]) == pytest.approx(f[inside], abs=1e-3 * np.ptp(f[inside]))


def test_comparison_table_has_each_classifiers_accuracies():
    board = notebook.board("compare", PETALS, SPECIES)
    table = board.run.table()
    tiles = WidgetClient(Playback(board.run)).reply["scene"]["side_chart"]["gallery"]["tiles"]
    accuracies = table[["training_accuracy", "test_accuracy", "validated_accuracy"]][:4].map(format_percent)
    assert accuracies.to_numpy().tolist() == [tile["cells"] for tile in tiles]
    assert table["classifier"][:4].tolist() == [tile["title"] for tile in tiles]
    assert np.mean(board.run.last.predict(PETALS) == SPECIES) > 0.9
