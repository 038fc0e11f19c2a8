"""The colour lesson in a host without the reducer. tests/ui/server/test_image_converter.py covers the app."""

import gc
import json
import subprocess
import sys

import numpy as np
import pytest

from core.board.renderer import Equation
from core.lessons.colour.lesson import ColourLesson
from core.pixels import samples
from core.session.persistence import link
from core.text import LANGUAGES, translate
from tests.support.arithmetic import configure_controller, fit_experiment, parse_numbers
from tests.support.browser import ROOT
from tests.support.lessons import FakeClient
from tests.support.uploads import create_image_chunks, decode_last_raster, decode_png, get_status

PHOTO = samples.read_pixels("cat")[::4, ::4]
NOISE = np.random.default_rng(0).integers(0, 256, (40, 60, 4), np.uint8)
IMAGES = {
    "photo": PHOTO,
    "translucent": NOISE,
    "transparent": np.zeros((5, 5, 4), np.uint8),
    "one pixel": NOISE[:1, :1, :3],
    "one row": NOISE[..., :3].reshape(1, -1, 3)[:, :900],
}
SECRET_NAME = "<b>secret *1*.jpg"
# Written by release 0.2.0, except that of version 1, which had no step.
FROZEN_LINKS = {
    "eJxVj9sKwjAMht8l10NEkUHfpq5xlnVpSTIPDN_dRNjAq_D9Xw5khQey5EoQTh3wYnWFgiKewFBLXRg6EFTNNIpbiXMraJbrMKG61cjq"
    "QaRUZw9aHLxDeLwapqx3ZOPKCRnTb4SRRr1DOB4uHUwQzr2fMRn6z76SllKMWiZy42hUM6nsxChIuqEoNlvWwSPjcwvx1ZDz_Ne2pPcG"
    "USZ7DsItFsHPF2K8XME": (
        {"example": "rocket", "k": 37, "seed": 7, "dither": "ordered", "strength": 0.5},
        3,
    ),
    "eJxVz9EKgzAMBdB_ybOMbeypf9NppsWaliR1ivjvSwWFPZVzb7jQDWZkCYnAPRvgYu8GEUVqAm2KqTA0IKgaqJfaip9yxNp6rZV6VpPk"
    "GA5n39Z2Wd-mLuiAbKREeFwzUq8DuMft3sAI7lXXsbNgv8aoxGjKgag2laYUSOUSoyDpSVHM4GxxDvg9Q1wycpj-zkq3nvAy2p_AfXwU"
    "3H_ZMllJ": ({"example": "cat", "k": 4, "start": "split", "space": "xyb"}, 0),
    "eJw9jUEOwzAIBP_C2araQy_5jRsjx6oDFuBeov69UCk5odkdsQd8ULQxwfJIINPvAR1VI4GVO0-BBIpmjapGq3kfHb3NasKUp4Vg"
    "WcwzyVR4j2DkNSSV-nIszTYUZ2LCvy9I1Tafvd0TvGF5xgoWD77XO5q9O41GFE2gEzcyvUhQkU73BxsWRXY": (
        {"example": "astronaut", "k": 5},
        None,
    ),
}


def open_image(pixels=PHOTO, name=SECRET_NAME, language="en"):
    client = FakeClient("colour", language)
    return client, client.send_actions(*create_image_chunks(pixels, name, chunk_size=5000))


def get_controls(reply):
    return {control["name"]: control for group in reply["page"]["settings"] for control in group["controls"]}


@pytest.mark.parametrize("packed", FROZEN_LINKS, ids=range(len(FROZEN_LINKS)))
def test_released_link_opens_with_its_sample_settings_and_step(packed):
    client, (values, step) = FakeClient("colour"), FROZEN_LINKS[packed]
    defaults = client.state.setting_values
    reply = client.send_actions({"do": "open", "link": packed})
    assert (reply["page"]["notice"], client.state.setting_values) == (None, defaults | values)
    assert reply["index"] == (len(reply["scene"]["steps"]) - 1 if step is None else step)
    assert values["k"] in get_controls(reply)["k"]["options"]
    assert (translate("colour.no_dithering") in reply["scene"]["footnote"]) == ("dither" in values)
    assert "dither" not in get_controls(reply)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", IMAGES)
def test_download_equals_last_frame_and_every_panel_renders(name, language):
    client, reply = open_image(IMAGES[name], "a.b.jpg", language)
    shown, file = decode_last_raster(reply), decode_png(client.download_file("a.b.png"))
    zoom = len(shown) // len(file)
    assert file.shape[:2] == IMAGES[name].shape[:2]
    assert np.array_equal(shown[::zoom, ::zoom], file)
    assert reply["frames"][str(reply["index"])]["caption"]
    for panel, _ in reply["page"]["panels"]:
        blocks = client.send_actions({"do": "panel", "name": panel})["panel"]["blocks"]
        assert blocks and "caution" not in [block["kind"] for block in blocks]


def test_arithmetic_matches_pixels():
    client, _ = open_image()
    lesson, pixels = client.controller.get_lesson("en"), PHOTO.reshape(-1, 3).astype(float)
    for previous, step in zip(lesson.steps[1:4], lesson.steps[2:], strict=False):
        sentence, move, _, error = lesson.get_arithmetic(step)
        before, after = (((pixels[:, None] - s.means[:, :3]) ** 2).sum(axis=2) for s in (previous, step))
        assert isinstance(move, Equation) and isinstance(error, Equation)
        members = pixels[before.argmin(axis=1) == parse_numbers(sentence)[0] - 1]
        expected = [*members.sum(axis=0), len(members), *members.mean(axis=0)]
        assert parse_numbers(move.text) == pytest.approx(expected, rel=0.005)
        total = after.min(axis=1).sum()
        assert parse_numbers(error.text) == pytest.approx(
            [total, 3, len(pixels), total / pixels.size], rel=0.005
        )


def test_undo_restores_previous_image_and_example_replaces_it():
    client, first = open_image()
    assert (get_controls(first)["example"]["value"], get_controls(first)["example"]["placeholder"]) == (
        None,
        SECRET_NAME,
    )
    assert "60 × 40" in get_status(client.send_actions(*create_image_chunks(NOISE)))["text"]
    assert np.array_equal(decode_last_raster(client.send_actions({"do": "undo"})), decode_last_raster(first))
    client.send_actions({"do": "pin", "pinned": True})
    reply = client.send_actions({"do": "set", "name": "example", "value": "coffee"})
    assert (client.state.image, client.state.pin) == (None, None)
    assert reply["scene"]["footnote"] == translate("colour.photo_credit.coffee")


def test_image_stays_out_of_link_file_and_snapshot():
    client, reply = open_image()
    client.send_actions({"do": "pin", "pinned": True}, {"do": "panel", "name": "share"})
    pieces = [piece for piece in client.snapshot["pieces"].values() if not piece.startswith("held:")]
    contents = [*map(link.unpack_json, [*reply["links"].values(), *pieces])]
    for content in [*contents, client.download_file("colour.fitscope.json")]:
        assert len(content) < 1000 and b"secret" not in content


def test_reload_keeps_image_until_its_process_loses_it():
    client, _ = open_image()
    client.send_actions({"do": "pin", "pinned": True}, {"do": "set", "name": "k", "value": 5})
    previous_handler, run_id = client.handler, client.state.id
    client.restore_session()
    assert client.state.id == run_id and client.state.pin.image is client.state.image

    del previous_handler
    client.handler = None
    gc.collect()
    reply = client.restore_session(plain_address=True)
    assert reply["page"]["notice"] == translate("colour.upload.lost_image")
    assert (client.state.image, client.state.setting_values["k"]) == (None, 5)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"length": None}, "colour.upload.unreadable"),
        ({"size": None}, "colour.upload.unreadable"),
        ({"size": [2000, 2000], "length": 16_000_000}, "colour.upload.unreadable"),
        ({"size": [1, 1], "length": 4}, "app.lost_upload"),
        ({"offset": 5000}, "app.lost_upload"),
    ],
    ids=str,
)
def test_invalid_upload_gives_one_sentence_and_keeps_image(changes, code):
    client, first = open_image()
    reply = client.send_actions(create_image_chunks(NOISE, "a\nb.png")[0] | changes)
    assert reply["page"]["notice"] == f"a b.png: {translate(code)}"
    assert reply["state"] == first["state"]
    assert client.send_actions(*create_image_chunks(NOISE))["page"]["notice"] is None


def test_other_lessons_ignore_upload():
    client = FakeClient("kmeans")
    state = client.state
    client.send_actions(*create_image_chunks(NOISE))
    assert client.state is state


def test_history_retains_images_within_visitor_limit(monkeypatch):
    client, _ = open_image()
    monkeypatch.setenv("FITSCOPE_UPLOADS_MB", str(3.5 * client.state.image.byte_count / 1e6))
    for _ in range(5):
        client.send_actions(*create_image_chunks(PHOTO))
    assert len(client.controller.history.past) == 2


def test_reply_has_first_few_requested_frames():
    client = FakeClient("colour")
    scene = client.send_actions()["scene"]
    context = {"scene": scene["id"], "renderer": scene["renderer"], "index": scene["steps"][-1]}
    frames = client.send_actions(frames=[9, 8, 8, 7, 6, 5, 4], **context)["frames"]
    assert [*map(int, frames)] == [6, 7, 8, 9]
    assert len(json.dumps(frames["9"])) < 60_000


def test_experiment_claims():
    lesson = fit_experiment(ColourLesson, "start")
    split_run, random_run = lesson.run, lesson.pinned.run
    assert len(split_run.steps) < len(random_run.steps)
    assert random_run.steps[0].error > 4 * split_run.steps[0].error
    assert random_run.last.error == pytest.approx(split_run.last.error, rel=0.01)

    lesson = configure_controller(ColourLesson).get_lesson("en")
    errors = [lesson.fit_palette(k).last.error for k in (8, 16, 32, 64, 128, 256)]
    assert f"from {errors[0]:.0f} to {errors[1]:.0f}" in translate("colour.experiment.double.answer")
    assert (np.diff(errors, 2) > 0).all()


def test_lesson_does_not_import_reducer():
    code = (
        "import sys; from tests.support.lessons import FakeClient\n"
        "FakeClient('colour').download_file('coffee.png')\n"
        "print([name for name in ('core.colour', 'numba') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "[]"
