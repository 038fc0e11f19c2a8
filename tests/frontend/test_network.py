"""The network lesson's diagram, and its incremental fits."""

import pytest
from playwright.sync_api import expect

from core.lessons import registry
from core.lessons.network.lesson import NetworkClassifierLesson
from core.text import translate
from tests.support.arithmetic import fit_experiment, parse_numbers
from tests.support.browser import wait_until, wait_until_idle
from tests.support.messages import match_message


def format_readout(step):
    return translate("network.diagram.weight", source="x", name="z1.1", value=f"{step.weights[0]:.4g}")


def test_xor_follow_up_opens_and_diagram_readout_updates_with_step(open_board):
    board = open_board("perceptron")
    page, readout = board.page, board.page.get_by_test_id("readout")
    board.run_experiment("Can a line learn XOR?")
    page.get_by_role("button", name="Neural network →").click()
    expect(page.get_by_test_id("experiment")).to_contain_text(translate("network.experiment.xor.question"))
    page.get_by_role("button", name="Yes, with a line for each unit").click()
    expect(board.caption).to_contain_text(translate("network.stop.perfect_without_test_set"))

    board.run_experiment("Can I do back-propagation on paper?")
    steps, panel = fit_experiment(NetworkClassifierLesson, "paper").steps, board.panel
    expect(panel).to_contain_text(match_message("network.backpropagation.introduction", epoch=0))
    wait_until_idle(page)
    diagram = page.get_by_test_id("diagram")
    for _ in range(4):  # past x, y and the first unit, to its first weight
        diagram.press("ArrowDown")
    expect(readout).to_have_text(format_readout(steps[0]))
    for key, step in (("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)):
        diagram.press(key)
        expect(readout).to_have_text(format_readout(steps[step]))
        expect(panel).to_contain_text(match_message("network.backpropagation.introduction", epoch=step))

    diagram.press("Escape")
    canvas = diagram.locator("canvas")
    box = canvas.bounding_box()
    canvas.hover(position={"x": box["width"] - 32, "y": box["height"] / 2})
    expect(readout).to_contain_text(match_message("network.diagram.unit", name="t = 1"))
    diagram.press("End")
    board.expect_data_attribute("step", len(steps) - 1)
    assert parse_numbers(readout.inner_text())[-1] == pytest.approx(steps[-1].weights[-1], rel=1e-3)


def test_title_bar_links_to_curve_fitting_lesson(open_board):
    board = open_board("network")
    board.page.get_by_role("link", name="Fit a curve instead").click()
    board.wait_for_lesson(registry.COUNTERPARTS["network"])


def test_incremental_fit_shows_progress_and_restarts_on_edit(open_board):
    board = open_board("network")
    page = board.page
    page.get_by_text("More settings").click()
    expect(board.caption).to_contain_text(translate("network.stop.perfect_without_test_set"))
    board.root.evaluate(
        """(root) => {
          window.observed = [];
          const record = () => observed.push([Number(root.dataset.points), root.matches(".fs-fitting")]);
          new MutationObserver(record).observe(root, { attributeFilter: ["data-points"] });
        }"""
    )
    page.get_by_role("slider", name="Batch size").press("Home")
    wait_until(page, lambda: [80, True] in page.evaluate("observed"))
    board.click(-12, -20)
    wait_until(page, lambda: [81, True] in page.evaluate("observed"))
    expect(board.caption).to_contain_text(match_message("network.stop.limited", epochs=246))
    board.expect_data_attribute("points", 81)
