import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, wait_until_idle
from tests.support.messages import match_message


def get_first_weights(board):
    board.click_button("First step")
    board.expect_data_attribute("step", 0)
    expect(board.caption).to_contain_text(match_message("line.caption.squares"))
    wait_until_idle(board.page)
    equation = board.caption.get_by_role("math").first.get_attribute("aria-label")
    w0, w1 = re.fullmatch(r"f\(x\) = (\S+) (. [\d.]+)x", equation).groups()
    return [float(w.replace("−", "-").replace(" ", "")) for w in (w0, w1)]


@contextmanager
def expect_playback(board):
    """Assert that the block starts playback, and stop it, since 3-D frames are slow without a GPU."""
    board.page.evaluate("shownSteps.length = 0")
    yield
    board.page.wait_for_function("shownSteps.some((step, index) => step > 0 && shownSteps[index - 1] === 0)")
    board.root.get_by_role("button", name="First step").dispatch_event("click")


def show_surface(board):
    """Switch to the 3-D surface, and return the pixel at its centre."""
    board.page.get_by_role("radio", name="3-D").click()
    canvas = board.root.locator(".fs-side canvas").first
    expect(canvas).to_be_visible()
    wait_until_idle(board.page)
    canvas.evaluate("canvas => canvas.scrollIntoView({block: 'end'})")  # below a phone's sticky plot
    box = canvas.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_handle_drag_sets_weights_and_adds_no_point(open_board):
    board = open_board("line")
    assert get_first_weights(board) == [1.95, 0.5]
    board.drag((0.1, 2.0), (0.1, 1.2))
    expect(board.caption.get_by_role("math", name=re.compile(r"^E = .* = ½ × 0\.\d+ "))).to_be_visible()
    board.wait_for_reply()
    assert get_first_weights(board) == pytest.approx([1.05, 1.5], abs=0.03)
    board.expect_data_attribute("points", 11)


def test_contour_click_sets_initial_weights_and_plays(open_board):
    board = open_board("line")
    chart = board.root.locator(".fs-side .js-plotly-plot")
    x, y = chart.evaluate(
        "({_fullLayout: {xaxis: x, yaxis: y}}) => [x._offset + x.l2p(0), y._offset + y.l2p(4)]"
    )
    with expect_playback(board):
        chart.click(position={"x": x, "y": y}, force=True)
    assert get_first_weights(board) == pytest.approx([0, 4], abs=0.05)


def test_surface_click_sets_initial_weights_and_drag_does_not(open_board):
    board = open_board("line")
    (x, y), mouse = show_surface(board), board.page.mouse
    mouse.move(x, y, steps=3)
    mouse.down()
    mouse.move(x + 30, y, steps=3)
    mouse.up()
    assert get_first_weights(board) == [1.95, 0.5]

    with expect_playback(board):
        mouse.click(x, y, delay=100)
    assert get_first_weights(board) != [1.95, 0.5]


def test_surface_tap_sets_initial_weights(open_board):
    board = open_board("line", **PHONE)
    centre = show_surface(board)
    with expect_playback(board):
        board.page.touchscreen.tap(*centre)
    assert get_first_weights(board) != [1.95, 0.5]


def test_divergence_caption_names_largest_stable_rate(open_board):
    board = open_board("line")
    board.run_experiment("What if the steps are too long?")
    expect(board.caption).to_contain_text(match_message("line.stop.diverged", limit=0.143))
