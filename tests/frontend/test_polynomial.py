from itertools import combinations

from playwright.sync_api import expect

from core.text import translate
from tests.support.messages import match_message

TRUE_CURVE = translate("polynomial.true_curve")


def test_manual_curve_replaces_fits_and_is_scored(open_board):
    board = open_board("polynomial")
    labels = board.root.locator(".fs-stage .annotation")
    expect(labels).to_have_text(["M = 5", "M = 3", "M = 4", TRUE_CURVE])
    board.click_button("You try")
    expect(board.caption).to_contain_text(match_message("polynomial.caption.manual", minimum=19.3))
    sentence = board.caption.get_by_test_id("sentence")
    initial_sentence = sentence.inner_text()
    board.drag((8.5, 0.5), (8.5, 6))
    expect(sentence).not_to_have_text(initial_sentence)
    expect(labels).to_have_text([TRUE_CURVE, translate("polynomial.manual_curve")])
    expect(board.root.locator(".fs-stage .shapelayer path")).to_have_count(
        4
    )  # including the residuals and the handles


def test_labels_stay_in_view_and_apart_when_zoomed(open_board):
    board = open_board("polynomial")
    labels = board.root.locator(".fs-stage .annotation")
    for _ in range(2):
        x_range = board.evaluate_on_chart("chart.layout.xaxis.range")
        board.click_button("Zoom in")
        board.wait_for_reply()
        assert board.evaluate_on_chart("chart.layout.xaxis.range") != x_range
        expect(labels).to_have_text(["M = 5", "M = 3", "M = 4", TRUE_CURVE])
        for a, b in combinations([label.bounding_box() for label in labels.all()], 2):
            assert any(
                a[start] + a[size] <= b[start] or b[start] + b[size] <= a[start]
                for start, size in (("x", "width"), ("y", "height"))
            )


def test_probe_warns_of_extrapolation(open_board):
    board = open_board("polynomial")
    board.click_button("Probe")
    board.click(10.3, 0)
    expect(board.note).to_contain_text(match_message("regression.probe_extrapolated"))


def test_degree_panel_marks_best_degree(open_board):
    panel = open_board("polynomial").open_panel("Which degree?")
    expect(panel).to_contain_text("at degree 6")
    expect(panel.locator(".legendtext")).to_have_text(
        [
            translate(f"polynomial.validation.{key}")
            for key in ("training", "held_out", "cross_validated", "best")
        ]
    )
