"""The state that the lessons of a dataset group share, and the state that belongs to one lesson."""

from playwright.sync_api import expect

from core.text import translate


def get_example(board):
    return board.page.get_by_role("combobox", name="Example").locator(":checked")


def test_comparison_tile_opens_lesson_with_same_default_points(open_board):
    board = open_board("compare")
    count, example = board.get_data_attribute("points"), get_example(board).text_content()
    board.page.get_by_role("button", name="Open the lesson: k-nearest neighbours").click()
    board.wait_for_lesson("neighbours")
    assert (board.get_data_attribute("points"), get_example(board).text_content()) == (count, example)
    board.navigate_to("compare")
    assert board.get_data_attribute("points") == count


def test_undo_of_experiment_in_other_lesson_restores_its_settings(open_board):
    def get_slider_values():
        return board.page.get_by_role("slider").evaluate_all("sliders => sliders.map(({ value }) => value)")

    board = open_board("perceptron")
    count = board.add_point()
    board.navigate_to("logistic")
    slider_values = get_slider_values()
    board.run_experiment("Can a model learn too well?")
    assert get_slider_values() != slider_values
    board.navigate_to("perceptron")
    board.click_button("Undo")
    board.expect_data_attribute("points", count)
    board.navigate_to("logistic")
    assert (board.get_data_attribute("points"), get_slider_values()) == (count, slider_values)


def test_edit_deselects_example_which_can_be_selected_again(open_board):
    board = open_board("perceptron")
    count, example = board.get_data_attribute("points"), get_example(board).text_content()
    board.page.get_by_text("Size and noise").click()
    noise = board.page.get_by_role("slider", name="Noise")
    expect(noise).to_be_visible()
    for edit in (board.add_point, lambda: board.click_button("Clear")):
        edit()
        expect(get_example(board)).to_have_text(translate("data.own_points"))
        expect(noise).to_have_count(0)
        board.select_option("Example", example)
        board.expect_data_attribute("points", count)


def test_standardise_setting_is_not_shared_between_lessons(open_board):
    board = open_board("logistic")
    standardise = board.page.get_by_role("switch", name="Standardise")
    expect(standardise).to_be_checked()
    count = board.add_point()
    board.navigate_to("perceptron")
    board.expect_data_attribute("points", count)
    expect(standardise).not_to_be_checked()
