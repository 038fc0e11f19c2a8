import sys
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest

from core import notebook
from core.errors import InputError
from core.lessons import registry
from core.notebook.rules import RULE_COLOUR
from core.text import translate
from tests.support.messages import match_message
from tests.support.notebook import WidgetClient

ROOT = Path(__file__).parents[3]


def update_line(w, phi, t, rate):
    for row, residual in zip(phi, phi @ w - t, strict=True):  # in place, and in another summation order
        w -= rate * residual * row
    return w


def update_perceptron(w, phi, t, rate):
    return [w[i] + rate * t * phi[i] for i in range(len(w))]


def update_logistic(w, phi, t, rate):
    return w + rate * phi.T @ (t - 1 / (1 + np.exp(-phi @ w)))


def update_centres(centres, points):
    nearest = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
    return np.array([points[nearest == j].mean(axis=0) for j in range(len(centres))])


CORRECT_RULES = {
    "line": update_line,
    "perceptron": update_perceptron,
    "logistic": update_logistic,
    "kmeans": update_centres,
}
CASES = [
    *(
        (name, rule, {"example": example, "standardise": standardise})
        for name, rule in CORRECT_RULES.items()
        for example in registry.get_lesson_class(name).dataset_group.presets
        for standardise in (False, True)
    ),
    ("line", update_line, {"rate": 1.0}),
    (
        "perceptron",
        update_perceptron,
        {"order": "shuffled", "start": "random", "degree": 2, "held_out": 0.25, "rate": 0.1},
    ),
    ("logistic", update_logistic, {"example": "overlap", "auto_rate": False, "rate": 0.01}),
]


@pytest.mark.parametrize(
    ("name", "rule", "settings"), CASES, ids=lambda value: getattr(value, "__name__", str(value))
)
def test_correct_rule_agrees(name, rule, settings):
    board = notebook.board(name, rule=rule, **settings)
    if board.labels is not None and board.labels.max() > 1:
        assert translate("notebook.rule.two_classes") in WidgetClient(board).reply["page"]["report"]["text"]
    elif len(board.run.steps) > 1:
        assert board.comparison.agrees, board.comparison
    else:
        assert translate("notebook.rule.untried") in board.comparison.message


@pytest.mark.parametrize("name", CORRECT_RULES)
def test_first_mismatch_is_reported_and_rule_continues(name):
    calls = []

    def perturb_after_two_calls(*arguments):
        calls.append(1)
        return np.add(CORRECT_RULES[name](*arguments), 0.25 * (len(calls) >= 3))

    board = notebook.board(name, rule=perturb_after_two_calls)
    comparison, step = board.comparison, 6 if name == "kmeans" else 3  # a round is two of its steps
    assert (comparison.agrees, comparison.step) == (False, step)
    assert np.array_equal(comparison.ours, board.run.steps[step].working)
    assert np.allclose(comparison.yours, comparison.ours + 0.25)

    view = WidgetClient(board)
    is_kmeans = name == "kmeans"
    report = match_message(f"notebook.rule.{'centre_differs' if is_kmeans else 'differs'}", step=step)
    assert report.search(view.reply["page"]["report"]["text"])
    assert translate("notebook.rule.yours") in [
        series["name"] for series in view.reply["scene"]["criterion"]["series"]
    ]
    frames = view.fetch_frames()
    assert all(any(layer.get("colour") == RULE_COLOUR for layer in frame["layers"]) for frame in frames)
    state = match_message(f"notebook.rule.current_{'centres' if is_kmeans else 'weights'}")
    assert [bool(state.search(str(frame["arithmetic"]))) for frame in frames[step - 1 : step + 1]] == [
        False,
        True,
    ]


def test_mismatch_message_contains_values():
    board = notebook.board(
        "line", [0, 1], [1, 3], rule=lambda w, phi, t, rate: w - rate * (phi @ w - t) @ phi / 2
    )
    before, after = board.run.steps[0].working, board.run.steps[1].working
    assert np.allclose(board.comparison.yours, (before + after) / 2)
    expected = f"({after[0]:.5g}, {after[1]:.5g})"
    assert match_message("notebook.rule.differs", expected=expected).search(board.comparison.message)
    assert translate("notebook.rule.scaled", ratio=0.5) in board.comparison.message


def test_rule_is_reevaluated_after_edit():
    def update_without_sign(w, phi, t, rate):
        return w + rate * phi

    view = WidgetClient(notebook.board("perceptron", [[1, 1], [-1, -1]], [1, 0], rule=update_without_sign))
    assert view.reply["page"]["report"]["agrees"]
    view.send_action("add", at=[2, 0], label=0)
    assert match_message("notebook.rule.differs").search(view.reply["page"]["report"]["text"])
    assert view.send_action("clear")["page"]["report"] == {"agrees": False, "text": ""}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("perceptron", {"rate": 1.0}),
        ("line", {"rate": 0.01}),
        ("logistic", {"rate": 0.001, "auto_rate": False}),
    ],
)
def test_rule_that_ignores_the_rate_is_rejected(name, settings):
    board = notebook.board(
        name, rule=lambda w, phi, t, _: CORRECT_RULES[name](w, phi, t, settings["rate"]), **settings
    )
    before, after = (step.working for step in board.run.steps[:2])
    assert not board.comparison.agrees
    assert match_message("notebook.rule.other_rate").search(board.comparison.message)
    assert np.allclose([board.comparison.yours, board.comparison.ours], [after, (before + after) / 2])


@pytest.mark.parametrize("name", CORRECT_RULES)
def test_correct_rule_agrees_under_every_available_setting(name):
    lesson_class = type(notebook.board(name, rule=CORRECT_RULES[name]).run.lesson)
    defaults = {setting.name: setting.default for setting in lesson_class.settings}
    available = [setting for setting in lesson_class.settings if setting.enabled_when(defaults)]
    assert available
    for setting in available:
        values = getattr(setting, "options", None) or getattr(setting, "values", (False, True))[:2]
        for value in filter(setting.is_valid, values):
            comparison = notebook.board(name, rule=CORRECT_RULES[name], **{setting.name: value}).comparison
            assert comparison.agrees, (setting.name, value, comparison)


def divide_by_zero(w, phi, t, rate):
    return w + 1 / int(w[0])


@pytest.mark.parametrize(
    ("rule", "key", "values"),
    [
        (divide_by_zero, "raised", {"step": 1, "error": "ZeroDivisionError: division by zero"}),
        (divide_by_zero, "line", {"line": "return w + 1 / int(w[0])"}),
        (lambda *_: sys.exit(), "raised", {"step": 1, "error": "SystemExit"}),
        (lambda *_: None, "returned_none", {}),
        (lambda *_: "w", "not_numbers", {"returned": "'w'"}),
        (lambda w, *_: (w, 3), "not_numbers", {}),
        (lambda w, *_: w + 1j, "not_numbers", {}),
        (lambda w, *_: w[:, None], "shape", {"actual": (3, 1), "name": "w", "shape": (3,)}),
        (lambda w, *_: w / 0, "not_finite.w", {}),
        (lambda w, *_: w, "unchanged", {}),
        (lambda w, *_: w + 1e300, "diverged", {}),
    ],
)
def test_invalid_rule_result_is_reported_and_reference_run_plays(rule, key, values):
    board = notebook.board("perceptron", rule=rule)
    view = WidgetClient(board)
    assert match_message(f"notebook.rule.{key}", **values).search(view.reply["page"]["report"]["text"])
    assert board.comparison.step == 1
    assert len(view.fetch_frames()) == len(notebook.board("perceptron").run.steps)


@pytest.mark.parametrize(
    ("name", "code", "values"),
    [
        ("kmeans", "signature", {"parameters": "centres, points", "name": "centres", "value": "update_line"}),
        ("neighbours", "unsupported_lesson", {"options": list(CORRECT_RULES), "value": "'neighbours'"}),
    ],
)
def test_incompatible_rule_raises_input_error(name, code, values):
    with pytest.raises(InputError) as error:
        notebook.board(name, rule=update_line)
    assert (error.value.code, error.value.values) == (f"notebook.rule.{code}", values)
    assert values["value"] in str(error.value)


EXERCISE_FIXES = {
    "np.sum(phi @ w - t)": "(phi @ w - t) @ phi",
    "w + rate * phi": "w + rate * t * phi",
    "np.exp(phi @ w)": "np.exp(-phi @ w)",
    "np.median": "np.mean",
}


def test_example_notebook_runs_and_solutions_pass(tmp_path, monkeypatch):
    (tmp_path / "fitscope").symlink_to(ROOT)
    for variable in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):  # so that the kernel is this Python
        monkeypatch.setenv(variable, str(tmp_path))
    example = nbformat.read(ROOT / "examples/lessons.ipynb", 4)
    exercises = [cell.source for cell in example.cells if "rule=" in cell.source]
    solutions = [
        source.replace(*change) for source, change in zip(exercises, EXERCISE_FIXES.items(), strict=True)
    ]
    grading_cell = example.cells[-1]
    example.cells += map(nbformat.v4.new_code_cell, [*solutions, grading_cell.source])
    nbclient.execute(example, cwd=tmp_path)
    differences = (match_message(f"notebook.rule.{key}") for key in ("differs", "centre_differs"))
    assert [len(pattern.findall(grading_cell.outputs[0].text)) for pattern in differences] == [3, 1]
    assert len(match_message("notebook.rule.agrees").findall(example.cells[-1].outputs[0].text)) == 4
