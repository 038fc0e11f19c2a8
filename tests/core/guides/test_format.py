import re
from pathlib import Path

import pytest
from msgspec import UNSET

from core.errors import InputError
from core.guides.format import Setup, parse_guide
from core.guides.goals import parse_condition

MANUAL = (Path(__file__).parents[3] / "docs" / "guides.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"````markdown\n(.*?)````", MANUAL, re.DOTALL)[1]


def get_line_number(fragment):
    return EXAMPLE[: EXAMPLE.index(fragment)].count("\n") + 1


def test_manual_example_splits_into_text_data_and_explanation():
    header, (task, guess) = parse_guide(EXAMPLE)
    assert (header.title, header.text) == ("Perceptron", "Teach a line to tell two classes apart.")
    assert list(header.data.terms) == ["decision boundary|boundary"]
    assert (task.title, task.text) == ("The fit", "The perceptron corrects one mistake at a time.")
    assert task.data.conditions == [("mistakes", "==", 0)]
    assert guess.explanation == "No straight line separates these classes."
    assert guess.data.board.merge_with(guess.data.outcome) == Setup({"example": "xor"}, step="play")


def test_heading_inside_code_block_starts_no_step():
    guide = parse_guide(EXAMPLE.replace("board.step = 0", "## a TOML comment\nboard.step = 0"))
    assert [step.title for step in guide.steps] == ["The fit", "Where it fails"]


def test_step_without_data_has_default_board():
    step = parse_guide(f"{EXAMPLE}\n## Recap\n\nAll text.\n").steps[-1]
    assert (step.text, step.explanation, step.data.board.step) == ("All text.", "", UNSET)


@pytest.mark.parametrize(
    ("original", "replacement", "reason"),
    [
        ("board.step = 0", "board.stop = 0", "unknown field `stop`"),
        ("mistakes == 0", "mistakes = 0", "not of the form"),
        ("mistakes == 0", "mistakes == none", "Invalid value"),
        ('goal = ["mistakes == 0"]', "", "needs either"),
        ('goal = ["mistakes == 0"]', 'goal = ["step > 0"]\nright = "a"\nwrong = ["b"]', "needs either"),
    ],
)
def test_invalid_data_is_reported_with_line_of_its_block(original, replacement, reason):
    line = get_line_number("```toml\nboard.step")
    with pytest.raises(InputError, match=f"line {line}: .*{reason}"):
        parse_guide(EXAMPLE.replace(original, replacement))


def test_toml_syntax_error_is_reported_with_its_own_line():
    with pytest.raises(InputError, match=f"line {get_line_number('right =')}: "):
        parse_guide(EXAMPLE.replace('"No, never"', "No, never"))


def test_guide_without_steps_is_rejected():
    with pytest.raises(InputError, match="at least one step"):
        parse_guide(EXAMPLE.partition("## ")[0])


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("step >= 2", 2, True),
        ("step>2", 2, False),
        ("rate < 1e-2", 0.003, True),
        ('example == "xor"', "xor", True),
        ('example != "xor"', "xor", False),
        ("is_last_step == true", True, True),
        ("probe_x != 0", None, False),
        ("example > 1", "xor", False),
    ],
)
def test_condition_compares_value(text, value, expected):
    assert parse_condition(text).is_satisfied_by(value) is expected
