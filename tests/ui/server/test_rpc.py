"""The POST route, in this process."""

import gc

import pytest
import streamlit as st
from starlette.applications import Starlette
from starlette.testclient import TestClient

from ui.server import routes, rpc
from ui.server.visitor import Visitor

ADD_POINT = {"do": "add", "n": 1, "lesson": "perceptron", "at": [1.5, 2.5], "label": 0}
REQUEST = {"id": "1", "page": "perceptron", "language": "en", "session": "tab"}


class SessionState(dict):
    __getattr__, __setattr__ = dict.__getitem__, dict.__setitem__


@pytest.fixture
def create_visitor(monkeypatch):
    """Return a function that starts a Streamlit session, and returns its token and state."""

    monkeypatch.setattr(rpc, "get_visitor", Visitor)

    def start_session():
        monkeypatch.setattr(st, "session_state", SessionState())
        return rpc.get_endpoint()[0], st.session_state

    return start_session


@pytest.fixture
def post_request():
    with TestClient(Starlette(routes=routes.create_routes())) as client:

        def post_with_token(token, **options):
            headers = {} if token is None else {rpc.TOKEN_HEADER: token}
            return client.post(f"/{rpc.PATH}", headers=headers, **options)

        yield post_with_token


def get_points(response):
    points = response.json()["points"]
    return list(zip(points["x"], points["y"], strict=True))


def test_action_is_applied_and_the_reply_is_not_cacheable(create_visitor, post_request):
    token, _state = create_visitor()
    assert rpc.get_endpoint()[0] == token
    response = post_request(token, json=REQUEST | {"restore": {}, "actions": [ADD_POINT]})
    assert get_points(response)[-1] == (1.5, 2.5)
    assert response.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("token", [None, "", "unknown"])
def test_unknown_token_gets_410(create_visitor, post_request, token):
    _token, _state = create_visitor()
    response = post_request(token, json=REQUEST | {"restore": {}})
    assert (response.status_code, response.content) == (410, b"")


def test_token_expires_with_its_session(create_visitor, post_request):
    token, state = create_visitor()
    assert post_request(token, json=REQUEST).status_code == 200
    state.clear()
    gc.collect()
    assert post_request(token, json=REQUEST).status_code == 410


def test_oversized_body_gets_413_and_is_not_applied(create_visitor, post_request, monkeypatch):
    token, _state = create_visitor()
    body = b'{"page": "line", "language": "en", "session": "tab", "restore": {}}'
    monkeypatch.setattr(rpc, "MAX_BODY_BYTES", len(body))
    assert post_request(token, content=body + b" ").status_code == 413
    assert post_request(token, content=iter([body, b" "])).status_code == 413  # with no Content-Length
    assert rpc.get_endpoint()[1].session.id == ""
    assert post_request(token, content=body).json()["session"] == "tab"


@pytest.mark.parametrize(
    "body",
    [b"", b"\xff[", b"null", b"[]", b"{}", b"[" * 100_000, b'{"page":"x","language":"en","session":"tab"}'],
    ids=["empty", "not-utf8", "null", "array", "no-fields", "deeply-nested", "unknown-page"],
)
def test_malformed_body_is_rejected_and_changes_nothing(create_visitor, post_request, body):
    token, _state = create_visitor()
    expected = get_points(post_request(token, json=REQUEST | {"restore": {}, "actions": [ADD_POINT]}))
    reply = post_request(token, content=body).json()
    assert reply["rejected"]
    assert reply["error"]
    assert get_points(post_request(token, json=REQUEST)) == expected


def test_token_cannot_access_another_visitors_state(create_visitor, post_request):
    (owner, _owner_state), (other, _other_state) = create_visitor(), create_visitor()
    expected = get_points(post_request(owner, json=REQUEST | {"restore": {}, "actions": [ADD_POINT]}))
    # Both tabs use the same session id.
    assert post_request(other, json=REQUEST).json() == {"expired": True}
    assert get_points(post_request(other, json=REQUEST | {"restore": {}})) == expected[:-1]
    clear = {"do": "clear", "n": 2, "lesson": "perceptron"}
    assert get_points(post_request(other, json=REQUEST | {"actions": [clear]})) == []
    assert get_points(post_request(owner, json=REQUEST)) == expected
