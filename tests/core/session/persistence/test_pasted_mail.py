"""A pasted mail stays out of links and of the snapshot that the browser stores."""

import gc

import pytest

from core import data
from core.session.persistence import chunks, link
from tests.support.lessons import FakeClient

MAIL = "Dear Sam, the biopsy was clear."


def decode_snapshot(client):
    packed = client.snapshot["pieces"].values()
    return b"".join(
        chunk.encode() if chunk.startswith(chunks.REFERENCE_PREFIX) else link.unpack_json(chunk)
        for chunk in packed
    )


def restart_server(client):
    client.handler = None
    gc.collect()
    client.restore_session(plain_address=True)


def test_mail_is_absent_from_links_and_snapshot_history():
    client = FakeClient("spam")
    address = client.send_actions()["links"]["address"]
    for action in ({"do": "write", "text": MAIL}, {"do": "write", "text": ""}, {"do": "undo"}):
        assert client.send_actions(action)["links"]["full"] == address
        assert b"spambase" in decode_snapshot(client)
        assert b"biopsy" not in decode_snapshot(client)
    assert client.state.text == MAIL


@pytest.mark.parametrize("repeat_count", [1, 20_000])
def test_mail_survives_reload_after_lost_reply(repeat_count):
    client = FakeClient("spam")
    client.send_actions({"do": "write", "text": MAIL * repeat_count})
    stored, _old_session = client.snapshot, client.session
    client.send_actions({"do": "panel", "name": "source"})
    gc.collect()
    client.snapshot = stored
    client.restore_session(plain_address=True)
    assert (client.state.text, client.controller.notice) == (MAIL * repeat_count, None)


def test_restart_drops_mail_with_notice_and_keeps_settings():
    client = FakeClient("spam")
    client.send_actions({"do": "set", "name": "cost", "value": 3}, {"do": "write", "text": MAIL})
    restart_server(client)
    assert (client.state.text, client.controller.notice.code) == (None, "share.lost_text")
    assert client.state.setting_values["cost"] == 3
    client.send_actions({"do": "undo"})
    assert client.state.setting_values["cost"] == 10


def test_example_mail_survives_restart():
    client, *_, example = FakeClient("spam"), *data.load_example_mails().values()
    client.send_actions({"do": "write", "text": example})
    restart_server(client)
    assert (client.state.text, client.controller.notice) == (example, None)
