"""Boards in a real JupyterLab, whose kernel has the installed wheel."""

import re

from playwright.sync_api import expect

from core.text import translate
from tests.support.browser import Board
from tests.support.jupyter import JupyterServer
from tests.support.messages import match_message

CELLS = (
    "from fitscope import notebook\nboard = notebook.board('perceptron')\nboard",
    "from sklearn.svm import SVC\nnotebook.board(SVC())",
    "print(len(board.points), board.points[-1].round(), board.run.stop, notebook.__file__)",
    "board.set(board.points[:30], board.labels[:30])",
    "notebook.board('perceptron', rule=lambda w, phi, t, rate: w - rate * t * phi)",
    "from fitscope.core import kmeans\nkmeans.fit(board.points, 2)",
)
GET_FONTS_SCRIPT = (
    "[...document.querySelectorAll('html, body, .jp-Notebook')].map((node) => getComputedStyle(node).font)"
)


def test_boards_in_jupyterlab(scripts_directory, tmp_path, new_page):
    with JupyterServer(tmp_path, scripts_directory / "python") as lab:
        page = new_page(reduced_motion="reduce")
        notebook = lab.open_notebook(page, *CELLS)
        fonts = page.evaluate(GET_FONTS_SCRIPT)

        lesson = Board(page, within=notebook.run_cell(0))
        lesson.add_point((-12, -20))
        expect(notebook.run_cell(2)).to_contain_text(f"41 [-12. -20.] converged {scripts_directory.parent}")
        svm_board = Board(page, within=notebook.run_cell(1))
        svm_board.add_point((20, -20))
        svm_board.add_point((25, -20))
        expect(svm_board.caption).to_contain_text(match_message("notebook.estimator.classified", count=42))

        # Key events reach only the focused board. In JupyterLab, 1 makes a heading, and d d deletes the cell.
        for key in ("Control+z", "1", "d", "d"):
            page.keyboard.press(key)
        svm_board.expect_data_attribute("points", 41)
        expect(svm_board.root.get_by_role("button", name="t = 0")).to_have_attribute("aria-pressed", "true")
        svm_board.click(20, -20, button="right")
        svm_board.expect_data_attribute("points", 40)
        expect(page.locator(".lm-Menu")).to_have_count(0)
        expect(page.locator(".jp-CodeCell")).to_have_count(len(CELLS))
        svm_board.click_button("Maths and tools")
        assert lesson.get_data_attribute("points") == 41
        expect(lesson.root).to_have_class(re.compile("fs-compact"))

        notebook.run_cell(3)
        lesson.expect_data_attribute("points", 30)
        expect(notebook.run_cell(4).get_by_test_id("report")).to_contain_text(
            match_message("notebook.rule.differs", step=1)
        )
        replay = Board(page, within=notebook.run_cell(5))
        replay.click_button("First step")
        expect(replay.caption).to_contain_text(translate("kmeans.start.k-means++"))
        assert (page.evaluate(GET_FONTS_SCRIPT), page.evaluate("window.Plotly")) == (fonts, None)
        assert not re.search("lesson=|lang=", page.url)

        notebook.execute_command("apputils:change-theme", theme="JupyterLab Dark")
        plot_background = replay.root.locator(".main-svg").first
        expect(plot_background).to_have_css("background-color", "rgb(18, 19, 26)")
        lesson.root.scroll_into_view_if_needed()  # it was off screen during the theme change
        expect(lesson.root.locator(".main-svg").first).to_have_css("background-color", "rgb(18, 19, 26)")
        assert lesson.evaluate_on_chart("chart.layout.width") > 300

        notebook.reload()
        lesson.root.scroll_into_view_if_needed()
        lesson.expect_data_attribute("points", 30)
        lesson.click_button("Undo")
        lesson.expect_data_attribute("points", 41)
        cell = notebook.get_output(0)
        cell.get_by_role("button", name="Experiments").click()
        cell.get_by_role("menuitem", name="Can a line learn XOR?").click()
        cell.get_by_role("button", name="No, never").click()
        expect(lesson.caption).to_contain_text(match_message("perceptron.stop.not_separable"))
        cell.get_by_role("combobox", name="Example").select_option(label="Two clouds")
        expect(lesson.caption).to_contain_text(match_message("perceptron.stop.converged"))

        cell.get_by_role("button", name="Source code").click()
        expect(lesson.panel.locator("[data-token=keyword]").first).to_be_visible()
        cell.get_by_role("button", name="Take away").click()
        with page.expect_download() as download:
            lesson.panel.get_by_role("button", name="GIF").click()
        assert download.value.path().read_bytes().startswith(b"GIF89a")
