from playwright.sync_api import expect

from tests.support.messages import match_message
from tests.support.minimal_lesson import register_minimal_lesson


def test_minimal_lesson_has_complete_page(open_board):
    with register_minimal_lesson() as name:
        board = open_board(name)
        page = board.page
        expect(page.locator("h1")).to_have_text("Minimal")
        expect(page.get_by_role("button", name="Experiments")).to_have_count(0)
        board.add_point()
        board.root.get_by_role("combobox", name="Speed").select_option("4")
        board.click_button("Play")
        page.wait_for_function("shownSteps.join().endsWith('0,1,2,3,4')")

        page.get_by_role("button", name="Pin this run").click()
        board.add_point((25, 15))
        expect(page.get_by_test_id("footnote")).to_contain_text(match_message("lesson.pinned_outline"))

        titles = page.locator(".fs-pills button").all_inner_texts()
        assert titles == ["Your data", "Share", "Take away"]
        for title in titles:
            expect(board.open_panel(title).locator(".fs-blocks").get_by_role("button").first).to_be_visible()
        expect(page.get_by_test_id("error")).to_have_count(0)
        page.goto("about:blank")  # no request may arrive once the lesson is unregistered
