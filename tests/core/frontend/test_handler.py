import json

import pytest

from core import text
from core.frontend import contents
from core.frontend.handler import RequestHandler, create_preview
from core.lessons import registry
from core.session.persistence import link
from tests.support.lessons import LESSONS, FakeClient
from tests.support.minimal_lesson import register_minimal_lesson


def flatten_blocks(blocks):
    for block in blocks:
        yield from flatten_blocks(child for column in block.get("columns", ()) for child in column)
        yield block


def check_every_panel(tab):
    """Assert that every panel has blocks and creates its files. Return the panels' names."""
    names = [name for name, _ in tab.send_actions()["page"]["panels"]]
    for name in names:
        blocks = list(flatten_blocks(tab.send_actions({"do": "panel", "name": name})["panel"]["blocks"]))
        assert blocks
        file_names = [block["name"] for block in blocks if block["kind"] == "download"]
        assert len(set(file_names)) == len(file_names)
        if name != "export" or tab.lesson == "minimal":  # tests/core/exports covers the other lessons
            assert all(tab.send_request(download=file_name)["file"] for file_name in file_names)
    return names


@pytest.mark.parametrize("name", LESSONS)
def test_every_panel_has_blocks_and_creates_its_files(name):
    assert {"source", "share", "export"} <= set(check_every_panel(FakeClient(name)))


def test_minimal_lesson_has_page_and_standard_panels():
    with register_minimal_lesson() as name:
        tab = FakeClient(name)
        page = tab.send_actions()["page"]
        assert (page["title"], page["stages"], page["experiments"]) == ("Minimal", [], [])
        assert check_every_panel(tab) == ["data", "share", "export"]


def test_panel_updates_on_setting_immediately_and_on_edit_when_idle():
    tab = FakeClient("perceptron")
    version = tab.send_actions({"do": "panel", "name": "source"})["panel"]["version"]
    assert tab.send_actions(panel=version)["panel"] == {"stale": False}
    tab.add_point(0, 0)
    assert tab.send_actions(panel=version)["panel"] == {"stale": True}
    version = tab.send_actions(panel=version, idle=True)["panel"]["version"]
    assert tab.send_actions({"do": "set", "name": "degree", "value": 2}, panel=version)["panel"]["blocks"]
    assert "panel" not in tab.send_actions({"do": "panel", "name": "none such"})


def test_panel_without_fit_shows_error_and_creates_no_file():
    tab = FakeClient("perceptron")
    reply = tab.send_actions({"do": "clear"}, {"do": "panel", "name": "export"})
    assert [block["kind"] for block in reply["panel"]["blocks"]] == ["caution"]
    assert tab.send_request(download="perceptron_steps.csv") == {"error": reply["frames"]["0"]["caption"]}


def test_guess_applies_only_to_open_experiment():
    tab, (first, second, *_) = (
        FakeClient("kmeans"),
        (experiment.name for experiment in registry.get_lesson_class("kmeans").experiments),
    )
    assert tab.send_actions({"do": "experiment", "name": "none such"})["page"]["card"] is None
    tab.send_actions({"do": "experiment", "name": first})
    assert tab.send_actions({"do": "guess", "name": second, "guess": 0})["page"]["card"]["choices"]
    card = tab.send_actions({"do": "guess", "name": first, "guess": 0})["page"]["card"]
    assert card["text"].startswith(text.translate("lesson.guess.right"))


def test_lesson_file_opens_its_page_and_corrupt_file_keeps_state():
    tab = FakeClient("line")
    tab.send_actions({"do": "add", "at": [1, 1], "label": 0}, {"do": "panel", "name": "share"})
    saved, count = tab.download_file("line.fitscope.json"), len(tab.state.point_set)
    assert len(link.decode_file(saved).points.x) == count
    reply = tab.send_actions({"do": "open", "file": ""})
    assert (reply["page"]["notice"], reply["scene"]["point_count"]) == (
        text.translate("share.damaged_file"),
        count,
    )
    assert tab.send_actions({"do": "dismiss"})["page"]["notice"] is None

    other = FakeClient("kmeans")
    assert other.send_actions({"do": "open", "file": saved.decode()})["destination"] == "line"
    assert other.navigate_to("line")["scene"]["point_count"] == count


def test_page_alias_shows_and_edits_its_lesson():
    tab = FakeClient("linear_regression")
    count = tab.send_actions()["scene"]["point_count"]
    tab.add_point(1, 1)
    assert tab.navigate_to("line")["scene"]["point_count"] == count + 1


def test_home_page_has_card_for_each_page_of_host():
    def list_cards(reply):
        page = reply["page"]
        return [*page["lessons"], *page["tools"]]

    cards = list_cards(FakeClient("home").send_actions())
    assert sorted(card["page"] for card in cards) == sorted(set(contents.PAGES) - {"home", *contents.ALIASES})
    assert all(card["images"].keys() == {"light", "dark"} for card in cards)
    site_pages = {card["page"] for card in list_cards(create_preview("home", "en"))}
    assert {card["page"] for card in cards} - site_pages == {"reduce"}


def test_unexpected_exception_returns_message_and_keeps_undo(monkeypatch):
    tab, fit = FakeClient("perceptron", "ja"), registry.get_lesson_class("perceptron").fit
    count = len(tab.state.point_set)
    monkeypatch.setattr(
        registry.get_lesson_class("perceptron"),
        "fit",
        lambda self: fit(self) if len(self.points) == count else 1 / 0,
    )
    add = {"do": "add", "at": [0, 0], "label": 1, "n": 1, "lesson": "perceptron"}
    request = {"page": "perceptron", "language": "ja", "session": tab.session_id, "actions": [add]}
    assert json.loads(tab.handler.handle_json(json.dumps(request)))["error"] == text.translate(
        "lesson.unexpected_error", "ja"
    )
    assert (
        tab.send_actions(actions=[add, {"do": "undo", "n": 2, "lesson": "perceptron"}])["scene"][
            "point_count"
        ]
        == count
    )


@pytest.mark.parametrize("body", ["", "[1]", '{"page": "nowhere", "language": "en", "session": "a"}'])
def test_malformed_request_is_rejected(body):
    assert json.loads(RequestHandler().handle_json(body)) == {
        "error": text.translate("board.unreadable"),
        "rejected": True,
    }
