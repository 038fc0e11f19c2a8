"""The page follows its host's theme."""

from playwright.sync_api import expect

from core.board.theme import PALETTES

# As JupyterLab does. Reading `offsetHeight` applies the styles within the same frame.
SET_SCHEME_WHILE_HIDDEN_SCRIPT = """(scheme) => {
  const { style } = document.body;
  for (const change of [{ display: "none" }, { colorScheme: scheme }, { display: "" }]) {
    Object.assign(style, change);
    document.body.offsetHeight;
  }
}"""


def test_theme_change_is_applied_even_if_page_is_hidden_during_it(open_board):
    board = open_board("perceptron")
    for scheme, theme in (("dark", "dark"), ("", "light")):
        board.page.evaluate(SET_SCHEME_WHILE_HIDDEN_SCRIPT, scheme)
        expect(board.root).to_have_css("--fs-paper", PALETTES[theme]["paper"])
