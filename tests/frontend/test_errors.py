"""An unexpected exception in Python leaves the page usable."""

import pytest
from playwright.sync_api import expect

from core.lessons import registry
from core.text import translate


@pytest.fixture
def board(open_board, monkeypatch, script_errors):
    """A board whose fit raises an exception if a point is added or a setting changes."""
    board, lesson_class = open_board("polynomial"), registry.get_lesson_class("polynomial")
    counts, original_fit = (
        (board.get_data_attribute("points"), board.get_data_attribute("steps")),
        lesson_class.fit,
    )

    def fit(self):
        run = original_fit(self)
        if len(self.points) > counts[0] or len(run.steps) != counts[1]:
            raise RuntimeError("internal detail")
        return run

    monkeypatch.setattr(lesson_class, "fit", fit)
    yield board
    assert script_errors
    assert all("Python failed" in error for error in script_errors)
    script_errors.clear()


@pytest.mark.parametrize(
    ("change", "recovery"), [("point", "undo"), ("setting", "undo"), ("point", "reload")]
)
def test_exception_shows_message_and_undo_or_reload_recovers(board, change, recovery):
    points, error = board.get_points(), board.page.get_by_test_id("error")
    if change == "point":
        board.click(5, 5)
    else:
        board.page.get_by_role("slider", name="Degree").press("ArrowRight")
    expect(error).to_have_text(translate("lesson.unexpected_error", "en"))

    if recovery == "undo":
        board.click_button("Undo")
    else:
        board.reload()
    expect(error).to_have_count(0)
    assert board.get_points() == points
    board.click(*points[0], button="right")
    board.expect_data_attribute("points", len(points) - 1)
