"""The colour lesson with images that the browser decodes, and its panels."""

import numpy as np
from PIL import Image, ImageOps
from playwright.sync_api import expect

from core.text import translate
from tests.support.browser import wait_until_idle
from tests.support.colour_page import (
    CAT,
    dispatch_file_event,
    download_file,
    expect_image_name,
    expect_status,
    upload_image,
)
from tests.support.images import encode_image, make_private_exif, open_image
from tests.support.uploads import decode_png

SPRITE = np.array([[(255, 0, 0, 255), (0, 0, 0, 0), (0, 0, 255, 255)], [(0, 255, 0, 255)] * 3], np.uint8)
READ_STORAGE = "JSON.stringify([{ ...sessionStorage }, { ...localStorage }, location.href, history.state])"


def test_dropped_and_pasted_images_keep_orientation_and_transparency(open_board):
    board = open_board("colour")
    page, rotated = board.page, encode_image(open_image(CAT), "JPEG", exif=make_private_exif(6))
    dispatch_file_event(page, "dragover", "", b"")
    expect(page.get_by_text(translate("colour.upload.drop_one"))).to_be_visible()
    dispatch_file_event(page, "drop", "<b>secret.jpg", rotated)
    expect_image_name(page, "<b>secret.jpg")
    expect(page.get_by_text(translate("colour.upload.drop_one"))).to_be_hidden()
    expected = np.asarray(ImageOps.exif_transpose(open_image(rotated)), float)
    assert np.abs(decode_png(download_file(page, "Download PNG")[1])[..., :3] - expected).mean() < 10

    dispatch_file_event(page, "paste", "sprite.png", encode_image(Image.fromarray(SPRITE), "PNG"))
    expect(board.caption).to_contain_text(translate("colour.event.exact", count=4))
    expect(board.root.locator(".fs-stage image")).to_have_count(2)  # the checkerboard and the image
    assert np.array_equal(decode_png(download_file(page, "Download PNG")[1]), SPRITE)
    board.click_button("Undo")
    expect_status(page, "300 × 451")


def test_image_is_never_stored_even_while_unacknowledged(open_board, frontend_server):
    board = open_board("colour")
    with frontend_server.simulate_outage():
        upload_image(board.page, "secret.jpg", CAT)
        expect(board.root).to_contain_class("fs-busy")
        stored = board.page.evaluate(f"dispatchEvent(new Event('pagehide')), {READ_STORAGE}")
    expect_image_name(board.page, "secret.jpg")
    stored += board.page.evaluate(f"dispatchEvent(new Event('pagehide')), {READ_STORAGE}")
    assert "secret" not in stored and len(stored) < 20_000


def test_unreadable_file_keeps_previous_image(open_board):
    page = open_board("colour").page
    upload_image(page, "cat.jpg", CAT)
    expect_image_name(page, "cat.jpg")
    for name, content in {"junk.png": b"junk", "empty.png": b""}.items():
        upload_image(page, name, content)
        expect(page.get_by_test_id("notice")).to_contain_text(
            f"{name}: {translate('colour.upload.unreadable')}"
        )
        expect_image_name(page, "cat.jpg")


def test_panels_follow_k(open_board):
    board = open_board("colour")
    page, panel = board.page, board.open_panel("Swatches")
    expect(panel.locator("code")).to_have_count(8)
    page.get_by_role("slider", name="Number of colours k").press("Home")
    expect(panel.locator("code")).to_have_count(2)
    codes = download_file(page, "Palette as .hex")[1].decode().split()
    assert sorted(codes) == sorted(panel.locator("code").all_inner_texts())

    viewer = board.open_panel("Before and after").get_by_test_id("compare")
    expect(viewer).to_have_attribute("aria-busy", "false")
    viewer.locator("canvas").press("1")
    colour_counts = []
    for key in ("End", "Home"):
        viewer.get_by_role("slider").press(key)
        row = viewer.locator("canvas").evaluate(
            "c => [...c.getContext('2d').getImageData(c.width / 2 - 90, c.height / 2, 180, 1).data]"
        )
        colour_counts.append(len(np.unique(np.reshape(row, (-1, 4)), axis=0)))
    assert colour_counts[0] > 100 and colour_counts[1] == 2

    panel = board.open_panel("Error and size against k")
    wait_until_idle(page)
    assert panel.locator(".js-plotly-plot").first.evaluate("chart => chart.data.map(({ x }) => x)") == [
        [2, 4, 8, 16, 32, 64, 128, 256],
        [2],
    ]
