import json

from playwright.sync_api import expect

from core.session.persistence import link
from core.text import translate
from tests.support.browser import wait_until
from tests.support.messages import match_message

MAIL = (
    "Hello <b>George</b>, **thanks** for the notes from the meeting. I will send you the project report "
    "on Monday, and we can talk about it at the conference. ![x](http://localhost/x.png)"
)


def submit_mail(panel, text):
    panel.get_by_role("textbox").fill(text)
    panel.get_by_role("button", name="Judge it").click()


def read_link(page):
    """Return the link in the address bar without the guide's progress, which editing the mail advances."""
    return json.loads(link.unpack_json(page.url.split("#lesson=")[1])) | {"guide": None}


def test_pasted_mail_is_classified_and_not_written_to_url(open_board):
    board = open_board("spam")
    panel = board.panel
    expect(panel).to_contain_text(match_message("spam.mail.spam"))
    expect(panel.get_by_role("textbox")).to_be_in_viewport()
    board.page.wait_for_url("**#lesson=*")
    saved_lesson = read_link(board.page)
    submit_mail(panel, MAIL)
    expect(panel).to_contain_text(match_message("spam.mail.ham"))
    expect(panel).to_contain_text("“george” × 1")
    expect(board.root).to_contain_text(translate("spam.marker", p="< 0.1%"))
    assert read_link(board.page) == saved_lesson

    board.open_panel("More features")
    expect(panel).to_contain_text(translate("spam.features.model", count=5))
    board.open_panel("Try a mail")
    expect(panel.get_by_role("textbox")).to_have_value(MAIL)

    submit_mail(panel, "Happy birthday, Mum!")
    expect(panel).to_contain_text(match_message("mail.too_short"))
    expect(board.root).to_contain_text(translate("spam.marker_unclassified"))
    board.select_option("Example mail", "Get rich from home")
    expect(board.root).to_contain_text(translate("spam.marker", p="> 99.9%"))


def test_pending_mail_is_not_written_to_browser_storage(open_board, frontend_server):
    def get_stored_text():
        return board.page.evaluate("JSON.stringify([sessionStorage, localStorage, history.state, location])")

    board = open_board("spam")
    panel = board.panel
    expect(panel.get_by_role("textbox")).to_have_attribute("autocomplete", "off")
    with frontend_server.simulate_outage():
        submit_mail(panel, MAIL)
        board.page.get_by_role("button", name="Pin this run").click()
        wait_until(board.page, lambda: "pinned" in get_stored_text())  # the queue was saved after the mail
        assert "George" not in get_stored_text()
    expect(panel).to_contain_text("“george” × 1")

    board.page.goto(f"{frontend_server.url}/blank")
    stored = json.loads(board.page.evaluate("sessionStorage.fitscope"))
    assert stored["actions"] == []
    assert "George" not in get_stored_text()
    frontend_server.restart()
    board.page.go_back()  # the snapshot is compressed, so only restoring it shows that it has no mail
    expect(board.page.get_by_test_id("notice")).to_contain_text(translate("share.lost_text"))
    expect(panel.get_by_role("textbox")).not_to_have_value(MAIL)


def test_feature_and_classifier_settings_update_board(open_board):
    board = open_board("spam")
    before = board.get_points()
    board.select_option("Feature y", "Share of the word “free”")
    expect(board.root).to_contain_text(translate("spam.axis", name="Share of the word “free”"))
    assert board.get_points() != before
    board.page.get_by_role("radio", name="Perceptron").click()
    expect(board.caption).to_contain_text(match_message("perceptron.stop.not_separable"))
    expect(board.open_panel("Source code")).to_contain_text("core/perceptron.py")
