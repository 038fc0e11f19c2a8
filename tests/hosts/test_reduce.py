"""The image reducer in a browser."""

import io
import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from core.colour import Options, convert, load_image, load_picture
from core.text import translate
from pages.reducer.tool.savings import format_size
from tests.support.accessibility import find_serious_violations
from tests.support.app import select_option, translate_escaped
from tests.support.browser import PHONE, Board, Server, wait_until_idle
from tests.support.colour_page import CAT, download_file
from tests.support.containers import VIDEO
from tests.support.images import PHOTO, encode_image, open_image

FIRST_PNG, SECOND_PNG = encode_image(PHOTO, "PNG"), encode_image(load_image(CAT)[::2, ::2], "PNG")
TRANSLUCENT_PNG = encode_image(
    Image.merge("RGBA", [*PHOTO.split(), Image.linear_gradient("L").resize(PHOTO.size)]), "PNG"
)
DISPATCH_FILE_EVENT = """([type, name, bytes]) => {
  const data = new DataTransfer(), init = { bubbles: true, cancelable: true };
  data.items.add(new File([new Uint8Array(bytes)], name));
  const event = type === "drop"
    ? new DragEvent(type, { ...init, dataTransfer: data })
    : new ClipboardEvent(type, { ...init, clipboardData: data });
  document.body.dispatchEvent(event);
}"""


pytestmark = pytest.mark.usefixtures("compiled_kernels")


def upload_images(page, files):
    payloads = [{"name": name, "mimeType": "image/png", "buffer": data} for name, data in files.items()]
    page.locator(".st-key-colour-upload input").set_input_files(payloads)


def expect_status(page, text):
    expect(page.locator(".st-key-colour-status")).to_contain_text(text)


def convert_with_library(data, **options):
    return convert([load_picture(data)], Options(**options))[0]


@pytest.fixture
def open_reducer(server, new_page):
    def open_page(url=server.url, query="", **options):
        page = new_page(**options)
        page.goto(f"{url}/reduce{query}")
        expect(page.locator(".fs-drop-overlay")).to_be_attached()  # the drop listener is mounted
        return page

    return open_page


def get_file_rows(page):
    return page.get_by_test_id("files").get_by_role("listitem")


def select_radio(page, name):
    wait_until_idle(page)
    page.get_by_role("radio", name=name, exact=True).click()
    expect(page.get_by_role("radio", name=name, exact=True)).to_be_checked()
    wait_until_idle(page)


def download_zip(page):
    archive = zipfile.ZipFile(io.BytesIO(download_file(page, "Download ZIP")[1]))
    return {name: archive.read(name) for name in archive.namelist()}


def download_image(page):
    return download_file(page, re.compile("^Download$"))


@pytest.mark.parametrize(
    "device", [{"viewport": {"width": 1366, "height": 650}}, PHONE], ids=["laptop", "phone"]
)
def test_dropped_image_shows_comparison_and_saving_in_viewport(open_reducer, device):
    page, expected = open_reducer(**device), convert_with_library(FIRST_PNG).data
    page.evaluate(DISPATCH_FILE_EVENT, ["drop", "first.png", [*FIRST_PNG]])
    expect_status(page, f"{len(FIRST_PNG):,} → {len(expected):,} bytes")
    viewer = page.get_by_test_id("compare")
    expect(viewer).to_have_attribute("aria-busy", "false")
    for locator in (viewer, page.locator(".st-key-colour-status"), page.locator(".st-key-colour-download")):
        expect(locator).to_be_in_viewport(ratio=1)
    box, size = viewer.bounding_box(), page.viewport_size
    assert box["width"] * box["height"] > size["width"] * size["height"] / 2
    assert download_image(page) == ("first.png", expected)

    page.evaluate(DISPATCH_FILE_EVENT, ["paste", "image.png", [*SECOND_PNG]])
    expect_status(page, f"{len(SECOND_PNG):,} →")
    expect(get_file_rows(page)).to_have_count(2)
    assert find_serious_violations(page) == []


def test_downloads_include_unsubmitted_input(open_reducer):
    page, files = open_reducer(), {"first.png": FIRST_PNG, "second.png": SECOND_PNG}
    upload_images(page, files)
    expect_status(page, f"{len(FIRST_PNG):,} →")
    select_radio(page, "File size")
    limit = page.get_by_role("spinbutton", name="Largest file")
    limit.fill("9")
    data = download_image(page)[1]
    assert data == convert_with_library(FIRST_PNG, max_bytes=9000).data
    expect_status(page, f"{len(data):,} bytes")
    limit.fill("7")
    assert download_zip(page) == {
        name: convert_with_library(file, max_bytes=7000).data for name, file in files.items()
    }

    select_radio(page, "k colours")
    select_option(page, "Palette", "Your own")
    page.get_by_role("textbox", name="Your colours").fill("#102030, #f0e0d0")
    assert (
        download_image(page)[1]
        == convert_with_library(FIRST_PNG, palette=((16, 32, 48), (240, 224, 208))).data
    )
    page.get_by_role("textbox", name="Your colours").fill("#000000, #ffeeee")
    assert download_file(page, "Palette as .hex")[1].decode().split() == ["#000000", "#ffeeee"]


def test_invalid_files_stay_listed_and_uploads_survive_navigation(open_reducer, tmp_path):
    page, huge_path = open_reducer(), tmp_path / "huge.png"
    with huge_path.open("wb") as file:
        file.truncate(110_000_000)
    page.locator(".st-key-colour-upload input").set_input_files(huge_path)
    expect(get_file_rows(page)).to_have_count(1)
    upload_images(
        page, {"<b>junk.png": b"junk", "cut.jpg": CAT[:9000], "first.png": FIRST_PNG, "fine.jpg": CAT}
    )
    expect(page.get_by_text("2 of 5 files")).to_be_visible()
    page.get_by_role("button", name=re.compile("^fine.jpg")).click()
    expect_status(page, "JPEG")
    expect(page.get_by_test_id("compare")).to_have_attribute("aria-busy", "false")
    page.get_by_role("slider", name="Looks").press("ArrowLeft")
    page.get_by_role("button", name=re.compile("^first.png")).click()
    expected = convert_with_library(FIRST_PNG, looks=65).data
    expect_status(page, f"{len(expected):,} bytes")
    expected_rows = [
        "huge.png" + translate("image.too_many_bytes", limit=100),
        "<b>junk.png" + translate("image.not_an_image"),
        "cut.jpg" + translate("image.damaged"),
        "first.png",
        "fine.jpg",
    ]
    expect(get_file_rows(page)).to_have_count(len(expected_rows))
    expect(get_file_rows(page)).to_contain_text(expected_rows)
    actual = download_zip(page)
    assert ([*actual], actual["first.png"]) == (["first.png", "fine.jpg"], expected)

    page.get_by_role("button", name="Clustering").click()
    page.get_by_role("menuitem", name="Colour reduction").click()
    Board(page)
    page.get_by_role("button", name=translate("app.tools"), exact=True).click()
    page.get_by_role("menuitem", name="Shrink images").click()
    expect_status(page, f"{len(expected):,} bytes")
    page.get_by_role("button", name="Remove cut.jpg").click()
    expect(get_file_rows(page)).to_have_count(4)


def test_locked_colours_stay_visible_and_alpha_loss_is_reported(open_reducer):
    page = open_reducer()
    upload_images(page, {"first.png": FIRST_PNG})
    expect_status(page, f"{len(FIRST_PNG):,} →")
    select_radio(page, "k colours")
    expect_status(page, "32 colours")
    swatches, locks = page.get_by_test_id("swatches"), page.locator(".fs-locks button")
    expect(swatches.locator(".fs-swatch-grid button")).to_have_count(32)
    swatches.locator(".fs-swatch-grid button").first.click()
    swatches.get_by_label("Colour code").fill("#f0f")
    swatches.get_by_label("Colour code").press("Enter")
    expect(locks).to_have_text(["#ff00ff ×"])
    for count in (2, 3):
        expect_status(page, "32 colours")
        wait_until_idle(page)
        swatches.locator(".fs-swatch-grid button:not(.fs-locked)").first.click()
        swatches.get_by_role("button", name="Lock", exact=True).click()
        expect(locks).to_have_count(count)

    page.get_by_role("slider", name="Number of colours k").press("Home")
    expect(page.get_by_role("alert")).to_contain_text(translate_escaped("reduce.locked", needed=3, k=2))
    expect(page.locator(".st-key-colour-download button")).to_be_disabled()
    locks.last.click()
    expect_status(page, "2 colours")
    assert (255, 0, 255) in open_image(download_image(page)[1]).palette.colors

    select_option(page, "Palette", "Your own")
    expect(page.locator(".st-key-reduce-notices")).to_contain_text(translate("tool.unused_locks", count=2))
    upload_images(page, {"fade.png": TRANSLUCENT_PNG})
    expect(page.locator(".st-key-reduce-notices")).to_contain_text(translate("image.note.hard_edges"))
    expect(locks).to_have_count(0)


def test_restart_reports_lost_images_and_accepts_next_upload(open_reducer):
    with Server() as server:
        page = open_reducer(server.url)
        upload_images(page, {"first.png": FIRST_PNG})
        expect_status(page, f"{len(FIRST_PNG):,} →")
        wait_until_idle(page)
        server.stop()
        page.evaluate(DISPATCH_FILE_EVENT, ["drop", "second.png", [*SECOND_PNG]])
        server.start()
        expect_status(page, f"{len(SECOND_PNG):,} →")
        expect(page.get_by_role("alert")).to_contain_text(translate("colour.upload.lost"))
        page.get_by_role("button", name="Close").click()
        assert download_image(page) == ("second.png", convert_with_library(SECOND_PNG).data)

        server.stop()
        server.start()
        wait_until_idle(page)
        expect(page.get_by_role("alert")).to_contain_text(translate("colour.upload.lost"))
        expect(page.locator(".st-key-colour-download")).to_have_count(0)


def test_embedded_video_removal_is_reported_and_optional(open_reducer):
    page, motion_photo = open_reducer(), encode_image(PHOTO, "JPEG", quality=30) + VIDEO
    upload_images(page, {"first.png": FIRST_PNG, "motion.jpg": motion_photo})
    expect(get_file_rows(page).last).to_contain_text(translate("image.note.attachment"))
    assert download_zip(page)["motion.jpg"] == motion_photo.removesuffix(VIDEO)
    page.get_by_text("More settings").click()
    select_option(page, "Metadata", "Keep all")
    status = translate("tool.kept.row", size=format_size(len(motion_photo)))
    expect(get_file_rows(page).last).to_have_text(f"motion.jpg{status}×")
    assert download_zip(page)["motion.jpg"] == motion_photo
