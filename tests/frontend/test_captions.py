"""A caption is one sentence during playback, and adds its typeset arithmetic on a pause."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import wait_until_idle


def test_arithmetic_is_hidden_during_playback_and_on_home_page(open_board):
    board = open_board("logistic", details=False)
    arithmetic, sentence = map(board.page.get_by_test_id, ("arithmetic", "sentence"))
    expect(arithmetic.locator(".katex").first).to_be_visible()
    board.click_button("Play")
    expect(arithmetic).to_be_empty()
    assert board.caption.evaluate("caption => caption.innerText.trim() === caption.firstChild.innerText")
    board.click_button("Pause")
    expect(arithmetic.locator(".katex").first).to_be_visible()
    board.page.evaluate("router.navigate('home')")
    expect(board.page.locator(".fs-home")).to_be_visible()
    wait_until_idle(board.page)
    assert board.caption.inner_text().strip() == sentence.inner_text() != ""


def test_update_is_aligned_at_its_relations_and_wraps_between_vectors(open_board):
    board = open_board("perceptron", details=False)
    equation = board.caption.locator(".fs-equation").first
    expect(equation.locator(".katex").first).to_be_visible()
    wait_until_idle(board.page)
    sides = equation.locator("[data-layout=aligned] > *")
    expect(sides).to_have_count(4)
    assert len({side.bounding_box()["x"] for side in sides.all()[1:]}) == 1
    equation.evaluate("element => element.style.width = '11em'")
    terms = equation.locator(".fs-equation-term")
    assert all(text.count("(") == text.count(")") for text in terms.all_text_contents())
    assert (
        max(term.bounding_box()["height"] for term in terms.all())
        < 25
        < sides.nth(2).bounding_box()["height"]
    )


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("= ½ × Σ r²", r"{}= \tfrac12 \times  \textstyle\sum r^{2}"),
        ("√(2.6 / (3 − 1))", r"\sqrt{2.6 / (3 - 1)}"),
        ("(1 + e^(−0.5))", "(1 + e^{-0.5})"),
        ("1.8×10⁻⁸", r"1.8\times 10^{-8}"),
        ("tanh(w₁₂)", r"\tanh (w_{12})"),
        ("f(not spam)", r"f(\text{not spam})"),
        (r"w(\a{$_)", r"w(\backslash a\{\$\_)"),
    ],
)
def test_term_converts_to_latex(open_board, term, expected):
    page = open_board("line").page
    assert page.evaluate("async term => (await import('/assets/latex.js')).toLatex(term)", term) == expected
