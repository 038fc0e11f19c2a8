"""The colour lesson with the app's converter: the reducer, behind the job queues."""

import base64
import gc
import threading
import time

import numpy as np
import pytest
from PIL import Image

from core.colour import Options, convert, load_image, load_picture
from core.pixels import samples
from core.text import translate
from tests.support.images import encode_image, make_private_exif, open_image
from tests.support.lessons import FakeClient
from tests.support.uploads import create_image_chunks, decode_last_raster, decode_png, get_status
from ui.server import upload_quota
from ui.server.image_converter import QueuedConverter
from ui.server.jobs import Job
from ui.server.visitor import Visitor

PHOTO = samples.read_pixels("cat")[::3, ::3]
NOISE = np.random.default_rng(0).integers(0, 256, (40, 60, 4), np.uint8)
JPEG = encode_image(PHOTO, "JPEG", exif=make_private_exif(6))
FILES = {
    "rotated": JPEG,
    "tiff": encode_image(PHOTO, "TIFF"),
    "translucent": encode_image(NOISE, "PNG"),
    "transparent": encode_image(np.zeros((5, 5, 4), np.uint8), "PNG"),
    "greyscale": encode_image(NOISE[..., 0], "PNG"),
}


def create_client():
    client = FakeClient("colour")
    client.session.workspace.image_converter = QueuedConverter(Visitor())
    client.session.workspace.fit_cache.clear()  # its lesson has the default converter
    return client


def poll_until(request, condition):
    deadline = time.monotonic() + 120
    while not condition(reply := request()):
        assert time.monotonic() < deadline, "timed out waiting for a job"
        time.sleep(0.01)
    return reply


def apply_and_wait(client, *actions):
    client.send_actions(*actions)
    return poll_until(client.send_actions, lambda reply: not get_status(reply)["is_pending"])


def download_file(client, name="photo.png"):
    reply = poll_until(lambda: client.send_request(download=name), lambda reply: "pending" not in reply)
    return base64.b64decode(reply["file"])


@pytest.mark.parametrize(
    "settings", [{}, {"dither": "floyd-steinberg"}, {"dither": "ordered", "space": "oklab"}]
)
@pytest.mark.parametrize("name", FILES)
def test_download_equals_last_frame_and_status_has_its_size(name, settings):
    client = create_client()
    actions = [{"do": "set", "name": key, "value": value} for key, value in settings.items()]
    reply = apply_and_wait(client, *actions, *create_image_chunks(FILES[name], chunk_size=3000))
    content, shown = download_file(client), decode_last_raster(reply)
    file = decode_png(content)
    zoom = len(shown) // len(file)
    assert file.shape[:2] == load_image(FILES[name]).shape[:2]
    assert np.mean((shown[::zoom, ::zoom] != file).any(axis=2)) < 0.002  # exact ties may differ
    assert f"{len(FILES[name]):,} → **{len(content):,} bytes" in get_status(reply)["text"]


def test_large_download_is_reducer_file_for_last_palette():
    client, data = create_client(), encode_image(Image.fromarray(PHOTO).resize((1600, 1100)), "JPEG")
    reply = apply_and_wait(client, *create_image_chunks(data))
    codes = reply["frames"][str(reply["index"])]["swatches"]
    palette = tuple(tuple(bytes.fromhex(code[1:])) for code in codes)
    (expected,) = convert([load_picture(data)], Options(palette=palette, space="srgb"))
    assert download_file(client) == expected.data
    assert open_image(expected.data).size == (1600, 1100)


def test_download_drops_private_metadata_and_keeps_frames():
    client = create_client()
    apply_and_wait(client, *create_image_chunks(JPEG))
    assert not open_image(download_file(client)).getexif().get_ifd(0x8825)
    frames = [Image.new("RGB", (9, 9), colour) for colour in ("red", "blue", "lime")]
    gif = encode_image(frames[0], "GIF", save_all=True, append_images=frames[1:])
    reply = apply_and_wait(client, *create_image_chunks(gif))
    assert translate("colour.first_frame", count=3) in reply["scene"]["footnote"]
    assert np.array_equal(load_picture(download_file(client)).frames, frames)


@pytest.mark.parametrize(
    ("content", "code"),
    [(b"", "empty"), (b"junk", "not_an_image"), (FILES["tiff"][:9000], "damaged")],
    ids=["empty", "junk", "cut"],
)
def test_invalid_file_keeps_previous_image(content, code):
    client = create_client()
    first = apply_and_wait(client, *create_image_chunks(JPEG))
    reply = apply_and_wait(client, *create_image_chunks(content, "bad.png"))
    assert reply["page"]["notice"] == f"bad.png: {translate(f'image.{code}')}"
    assert (reply["state"], get_status(reply)) == (first["state"], get_status(first))


def test_limits_reject_upload_and_quota_is_released_with_visitor(monkeypatch):
    monkeypatch.setattr(upload_quota, "_byte_counts", type(upload_quota._byte_counts)())
    monkeypatch.setenv("FITSCOPE_ALL_UPLOADS_MB", str(1.5 * len(JPEG) / 1e6))
    monkeypatch.setenv("FITSCOPE_MAX_IMAGE_MB", "0.01")
    first, second = create_client(), create_client()

    def get_notice(client, content):
        return apply_and_wait(client, *create_image_chunks(content))["page"]["notice"]

    assert translate("image.too_many_bytes", limit=0.01) in get_notice(first, FILES["tiff"])
    assert get_notice(first, JPEG) is None
    assert translate("colour.server_full") in get_notice(second, JPEG)
    assert second.state.image is None
    first.session.workspace.image_converter.visitor.release_resources()
    del first
    gc.collect()
    assert get_notice(second, JPEG) is None


def test_board_responds_while_queue_is_blocked():
    client, release = create_client(), threading.Event()
    Job(release.wait, 0)
    try:
        reply = client.send_actions({"do": "set", "name": "k", "value": 3})
        assert len(reply["frames"][str(reply["index"])]["swatches"]) == 3
        assert get_status(reply)["text"] == translate("colour.progress.queue", count=1)
        assert client.send_request(download="coffee.png") == {"pending": True}
    finally:
        release.set()
    assert len(open_image(download_file(client, "coffee.png")).getcolors()) == 3
