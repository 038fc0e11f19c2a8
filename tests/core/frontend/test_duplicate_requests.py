"""A transport may repeat a request, deliver it late, or deliver it by two routes at once."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from core.frontend.handler import RequestHandler
from core.session.state import FitConfig

TIMEOUT_SECONDS = 60


def send_request(handler, *actions, **fields):
    request = {"page": "kmeans", "language": "en", "session": "tab", **fields}
    request["actions"] = [{"lesson": "kmeans", **action} for action in actions]
    return json.loads(handler.handle_json(json.dumps(request)))


def create_add_action(sequence):
    return {"do": "add", "n": sequence, "at": [sequence, 0.5], "label": 0}


def create_set_k_action(sequence, k):
    return {"do": "set", "n": sequence, "name": "k", "value": k}


@pytest.fixture
def handler():
    handler = RequestHandler()
    send_request(handler, restore={})
    return handler


def test_repeated_request_gets_the_same_reply(handler):
    initial = send_request(handler)
    first = send_request(handler, create_add_action(1))
    assert first["scene"]["point_count"] == initial["scene"]["point_count"] + 1
    assert send_request(handler, create_add_action(1)) == first
    assert send_request(handler, {"do": "undo", "n": 2})["state"]["run"] == initial["state"]["run"]


def test_resent_batch_applies_only_its_new_actions(handler):
    initial_x = send_request(handler)["points"]["x"]
    send_request(handler, create_add_action(1))  # its reply is lost
    reply = send_request(handler, create_add_action(1), create_add_action(2))
    assert (reply["points"]["x"], reply["applied"]) == ([*initial_x, 1, 2], 2)


def test_late_request_does_not_revert_an_undo(handler):
    initial_run = send_request(handler)["state"]["run"]
    assert send_request(handler, create_set_k_action(1, 5))["state"]["run"] != initial_run
    send_request(handler, {"do": "undo", "n": 2})
    late = send_request(handler, create_set_k_action(1, 5))
    assert (late["state"]["run"], late["state"]["can_redo"], late["applied"]) == (initial_run, True, 2)


def test_late_first_request_does_not_restore_its_older_snapshot(handler):
    snapshot = send_request(handler)["snapshot"]
    expected = send_request(handler, create_add_action(1))
    late = send_request(handler, restore={"snapshot": snapshot})
    assert (late["state"], late["applied"]) == (expected["state"], 1)


def test_late_request_of_a_replaced_session_changes_nothing(handler):
    expected = send_request(handler, create_add_action(1), session="reloaded", restore={})["state"]
    assert send_request(handler, create_add_action(2)) == {"expired": True}
    assert send_request(handler, session="reloaded")["state"] == expected


def test_concurrent_requests_fit_one_at_a_time_and_only_the_latest_setting(handler, monkeypatch):
    events, started, released, fit = [], threading.Event(), threading.Event(), FitConfig.fit

    def fit_when_released(config, *arguments):
        events.append(("start", config.setting_values["k"]))
        started.set()
        assert released.wait(TIMEOUT_SECONDS)
        result = fit(config, *arguments)
        events.append(("end", config.setting_values["k"]))
        return result

    monkeypatch.setattr(FitConfig, "fit", fit_when_released)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(send_request, handler, create_set_k_action(1, 5))
        assert started.wait(TIMEOUT_SECONDS)
        second = pool.submit(
            send_request,
            handler,
            create_set_k_action(1, 5),
            create_set_k_action(2, 6),
            create_set_k_action(3, 7),
        )
        wait([second], 0.2)  # an opportunity to overlap; correct code passes whatever its length
        released.set()
    assert events == [("start", 5), ("end", 5), ("start", 7), ("end", 7)]
    assert (first.result()["applied"], second.result()["applied"]) == (1, 3)
