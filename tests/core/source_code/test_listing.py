"""The source that a lesson shows, and the script that it exports."""

import inspect
import json
import re
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import datasets, features, kmeans, line, logistic, neighbours, perceptron, polynomial, sales
from core.clustering.similarity import SIMILARITIES
from core.sales import polynomial_forecast
from core.source_code import listing
from core.text import translate

OVERLAP, CURVE = datasets.CLASSES["overlap"](), datasets.CURVES["x_sin_x"]().points.T
CLASSES = OVERLAP.points, OVERLAP.labels
RUN_WITH_SWAP = kmeans.fit([0, 1, 20, 21, 30, 31], 3, start=[0, 1, 25])

# For each kind of step in a run, a substring of its highlighted lines.
HIGHLIGHT_CASES = [
    (line, line.fit(*CURVE), {"start": "f = φ @ w", "step": "w - η * g"}),
    (perceptron, perceptron.fit(*CLASSES), {"start": "φ @ w", "step": "w + η * t[i] * φ[i]"}),
    (logistic, logistic.fit(*CLASSES), {"start": "sigmoid(", "newton": "H ="}),
    (logistic, logistic.fit(*CLASSES, method="gradient"), {"start": "sigmoid(", "gradient": "d = g\n"}),
    (neighbours, neighbours.fit(*CLASSES, 3), {"step": "left_out ="}),
    (polynomial, polynomial.fit(*CURVE, 3), {"exact": "np.linalg.solve("}),
    (polynomial, polynomial.fit(*CURVE, 3, ridge=1), {"ridge": "solve_ridge("}),
    (
        kmeans,
        RUN_WITH_SWAP,
        {"start": "[indices]", "assign": "argmin", "move": "update(", "swap": "[point_index]"},
    ),
    (
        polynomial_forecast,
        sales.forecast_polynomial(sales.load_cafes(), None, 2).run,
        {"exact": "np.linalg.solve("},
    ),
]


@pytest.mark.parametrize(("module", "run", "snippets"), HIGHLIGHT_CASES)
def test_each_step_highlights_its_source_lines(module, run, snippets):
    source, kinds = listing.build_listing(module), set()
    lines = source.text.splitlines(keepends=True)
    for step in run.steps:
        highlighted = "".join(lines[number - 1] for number in source.get_step_lines(step))
        kind = getattr(step, "kind", "step" if step.number else "start")
        assert {name for name, snippet in snippets.items() if snippet in highlighted} == {kind}
        kinds.add(kind)
    assert kinds == set(snippets)
    assert "Model" in source.text
    assert "# [" not in source.text


def test_kmeans_listing_includes_cost_and_update_once():
    assert "(x - m) ** 2" in listing.build_listing(kmeans).text
    assert "def compute_means" in listing.build_listing(kmeans).text
    for metric in SIMILARITIES.values():
        text = listing.build_listing(kmeans, metric.cost, metric.update).text
        assert text.count(inspect.getsource(metric.cost)) == text.count(inspect.getsource(metric.update)) == 1


CALLS = {
    line: ["fit(*points.T, rate=0.01, start=(1, 2)).last.weights"],
    perceptron: [
        "fit(points, label, rate=0.5, order='shuffled', start='random', seed=3).last.weights",
        "fit(features.expand(Scaling.from_points(points).apply(points), 2), label).last.weights",
    ],
    logistic: [
        "fit(points, label, penalty=2.0).last.weights",
        "fit(points, label, method='gradient', max_steps=3).last.weights",
    ],
    neighbours: ["fit(points, label, 5).last.left_out", "fit(points, label, 5).last.predict(points + 1)"],
    polynomial: [
        "fit(*points.T, 12).last.predict(points[:, 0])",
        "fit(*points.T, 5, ridge=0.1).last.weights",
    ],
    kmeans: [f"fit(points, 7, start='random', similarity={name!r}).last.centres" for name in SIMILARITIES],
    polynomial_forecast: [
        "forecast_polynomial(make_series(30.4 * np.arange(len(label)), points[:, 1], is_date=True),"
        " 1500, 2, seasonal=True).run.last.band.high"
    ],
}
# The script is run for each table in turn, as if a student had replaced its arrays.
SCRIPT_RUNNER = """
import json, sys
import numpy as np
sys.modules["core"] = sys.modules["fitscope"] = None
script, tables = json.load(sys.stdin)
for points, label in tables:
    points, label = np.array(points), np.array(label)
    try:
        exec(script)
        print(json.dumps([np.asarray(array).tolist() for array in result]))
    except ValueError as error:
        print(json.dumps(str(error)))
"""


@pytest.mark.parametrize("module", CALLS, ids=lambda module: module.__name__)
def test_standalone_script_matches_library_on_new_data(module, tmp_path):
    call = f"result = [{', '.join(CALLS[module])}]"
    script = listing.build_standalone_script(module, call, features, language="ja")
    tables = [OVERLAP, datasets.CLASSES["two_clouds"](700, seed=1)]
    inputs = [
        *((dataset.points.tolist(), dataset.labels.tolist()) for dataset in tables),
        ([[0, np.nan]] * 9, [0] * 9),
    ]
    command = [sys.executable, "-I", "-W", "error", "-c", SCRIPT_RUNNER]
    process = subprocess.run(
        command, input=json.dumps([script, inputs]), capture_output=True, text=True, cwd=tmp_path
    )
    assert not process.stderr
    *outputs, error_message = map(json.loads, process.stdout.splitlines())

    for table, output in zip(tables, outputs, strict=True):
        namespace = {**vars(module), "features": features, "points": table.points, "label": table.labels}
        exec(call, namespace)
        for actual, expected in zip(output, namespace["result"], strict=True):
            assert np.size(expected)
            assert_allclose(actual, expected, rtol=1e-9)
    assert re.fullmatch(rf"{translate('fit.not_finite', 'ja')} \(\w+ contains nan\)", error_message)
    assert script.index("\ndef ") == script.index(f"\ndef {module.TEXTBOOK[0].__name__}(")


@pytest.mark.parametrize("module", CALLS, ids=lambda module: module.__name__)
def test_script_has_no_undefined_or_redefined_names(module):
    script = listing.build_standalone_script(
        module, f"points = label = result = 0\nprint({', '.join(CALLS[module])})", features
    )
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F", "-"]
    process = subprocess.run(command, input=script, capture_output=True, encoding="utf-8")
    assert process.returncode == 0, process.stdout
