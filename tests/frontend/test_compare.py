from playwright.sync_api import expect

from tests.support.messages import match_message


def test_edit_updates_every_tile_and_tile_opens_its_lesson(open_board):
    board = open_board("compare")
    page, scores = board.page, board.page.get_by_test_id("scores")
    tiles = board.root.locator(".fs-tile")
    expect(board.caption).to_contain_text(match_message("compare.best_one"))
    expect(scores.get_by_role("row")).to_have_count(5)
    before = scores.inner_text()

    for position in [(-12, 2), (-11, 4), (-9, 3)]:
        count = board.add_point(position)
    for tile in tiles.all():
        expect(tile.locator(".point")).to_have_count(count)
    expect(scores).not_to_contain_text("…")
    assert scores.inner_text() != before

    row = scores.get_by_role("row", name="k-nearest neighbours")
    training, test, _ = row.get_by_role("cell").all_inner_texts()
    page.get_by_role("button", name="Open the lesson: k-nearest neighbours").click()
    expect(page.get_by_role("heading", name="k-nearest neighbours")).to_be_visible()
    board.wait_until_loaded()
    board.expect_data_attribute("points", count)
    expect(page.get_by_test_id("score")).to_contain_text(
        match_message("classifier.score.with_test_set", training=training, test=test)
    )

    board.navigate_to("compare")
    board.click_button("Undo")
    board.expect_data_attribute("points", count - 1)
