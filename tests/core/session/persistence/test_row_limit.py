"""Lesson files, links and snapshots obey FITSCOPE_MAX_ROWS."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from core.board.points import Points
from core.board.view import View
from core.errors import InputError
from core.session.persistence import link, serialization
from core.session.state import LessonState
from core.session.workspace import Workspace
from tests.support.lessons import FakeClient, load_points


def create_points(row_count):
    xy = np.random.default_rng(0).normal(size=(row_count, 2)).round(2)
    return Points(xy, np.arange(row_count) % 2, View.from_points(xy), ("a", "b"), is_private=True)


def create_state(row_count):
    return LessonState.get_default("perceptron").with_points(create_points(row_count))


@pytest.mark.parametrize("source", ["file", "link"])
@pytest.mark.parametrize("is_pinned", [False, True])
def test_one_row_over_limit_is_rejected_and_state_is_unchanged(monkeypatch, source, is_pinned):
    state = create_state(3001)
    saved = serialization.serialise_state(replace(create_state(5), pin=state) if is_pinned else state)
    action = {
        "do": "open",
        source: link.pack_json(saved) if source == "link" else link.encode_file(saved).decode(),
    }
    client = FakeClient("perceptron")
    client.add_point(22, 9)
    previous = client.state
    monkeypatch.setenv("FITSCOPE_MAX_ROWS", "3000")
    client.send_actions(action)
    assert client.state is previous
    notice = client.controller.notice
    assert (notice.code, notice.values) == ("share.too_many_points", {"maximum": 3000})
    assert "3,000" in str(notice)
    monkeypatch.setenv("FITSCOPE_MAX_ROWS", "3001")
    client.send_actions(action)
    assert len((client.state.pin or client.state).point_set) == 3001


def test_examples_and_drawn_points_are_exempt_from_limit(monkeypatch):
    monkeypatch.setenv("FITSCOPE_MAX_ROWS", "30")
    client = FakeClient("perceptron")
    assert (
        len(
            serialization.open_saved_lesson(
                Workspace(), serialization.serialise_state(client.state)
            ).state.point_set
        )
        == 40
    )
    load_points(client.controller, create_points(30))
    client.add_point(1, 2)
    assert (
        len(
            serialization.open_saved_lesson(
                Workspace(), serialization.serialise_state(client.state)
            ).state.point_set
        )
        == 31
    )


def test_oversized_file_is_rejected_before_decoding(monkeypatch):
    content = link.encode_file(serialization.serialise_state(create_state(200_000)))
    monkeypatch.setenv("FITSCOPE_MAX_ROWS", "20000")
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as error:
            link.decode_file(content)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (error.value.code, error.value.values) == ("share.too_many_points", {"maximum": 20_000})
    assert peak_bytes < len(content) / 10


def test_snapshot_over_limit_loses_only_oversized_table(monkeypatch):
    client = FakeClient("perceptron")
    client.add_point(22, 9)
    load_points(client.controller, create_points(101))
    client.send_actions()
    monkeypatch.setenv("FITSCOPE_MAX_ROWS", "100")
    client.restore_session(plain_address=True)
    assert (len(client.state.point_set), client.controller.notice.code) == (40, "share.too_many_points")
    client.send_actions({"do": "undo"})
    assert len(client.state.point_set) == 41
