"""The colour lesson in the app and on the static site. tests/frontend/test_colour.py covers the rest."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from core.pixels.samples import SAMPLES
from core.text import translate
from tests.support.browser import PHONE, Board, wait_until_idle
from tests.support.colour_page import (
    CAT,
    download_file,
    expect_image_name,
    expect_status,
    get_file_colours,
    get_swatches,
    upload_image,
)
from tests.support.images import encode_image, open_image
from tests.support.site import serve_site

SCREENS = [{"viewport": {"width": 1366, "height": 650}}, PHONE | {"viewport": {"width": 390, "height": 750}}]
pytestmark = pytest.mark.usefixtures("compiled_kernels")


@pytest.fixture
def site(tmp_path_factory):
    with serve_site(tmp_path_factory) as server:
        yield server


def check_first_view(new_page, url):
    for options in SCREENS:
        page = Board(new_page(**options), url, details=False).page
        controls = [
            page.locator(".fs-stage"),
            page.get_by_role("slider", name="Number of colours k"),
            page.get_by_role("radiogroup", name="Start from"),
            page.locator(".fs-image-input"),
            page.get_by_role("button", name="Download PNG"),
        ]
        for control in controls:
            expect(control).to_be_in_viewport(ratio=1)
        page.close()


def test_app_shows_main_controls_in_first_view(server, new_page):
    check_first_view(new_page, f"{server.url}/colour")


def test_site_shows_main_controls_in_first_view(site, new_page):
    check_first_view(new_page, f"{site.site_url}/colour/")


def test_app_downloads_full_size_file_of_any_format(open_lesson):
    board, data = open_lesson("colour"), encode_image(open_image(CAT).resize((2000, 1400)), "TIFF")
    page = board.page
    upload_image(page, "猫 *1*.tif", data)
    expect_status(page, f"{len(data):,}")
    board.select_option("Dithering", "Ordered")
    page.get_by_role("slider", name="Number of colours k").press("ArrowRight")
    name, file = download_file(page, "Download PNG")
    image = open_image(file)
    assert (name, image.mode, image.size) == ("猫 _1_.png", "P", (2000, 1400))
    expect_status(page, f"{len(file):,} bytes")
    assert get_file_colours(image) == get_swatches(page) and len(get_swatches(page)) == 9

    upload_image(page, "<b>cut.jpg", CAT[:9000])
    expect(page.get_by_test_id("notice")).to_contain_text(f"<b>cut.jpg: {translate('image.damaged')}")
    board.reload()
    assert download_file(page, "Download PNG") == (name, file)
    expect_image_name(open_lesson("colour").page, "Coffee")

    panel = board.open_panel("Error and size against k")
    wait_until_idle(page)
    lengths = panel.locator(".js-plotly-plot").evaluate_all("charts => charts.map((c) => c.data[0].y.length)")
    assert lengths == [8, 8]


def test_site_converts_photo_without_sending_it(site, new_page):
    page, requests = new_page(), []
    board = Board(page, f"{site.site_url}/perceptron/")
    board.add_point()
    assert not [path for path, _ in site.responses if "/samples/" in path]

    board = Board(page, f"{site.site_url}/colour/")
    expect(page.get_by_role("combobox", name="Dithering")).to_have_count(0)
    for sample in SAMPLES[::-1]:
        board.select_option("Example", translate(f"data.photos.{sample}"))
        expect(page.get_by_test_id("footnote")).to_have_text(translate(f"colour.photo_credit.{sample}"))

    page.context.on("request", lambda request: requests.append(request))
    pixels = np.asarray(open_image(CAT).resize((2400, 1600)))
    upload_image(page, "cat.jpg", encode_image(Image.fromarray(pixels), "JPEG"))
    expect_status(page, "1,732 × 1,154 pixels")
    name, file = download_file(page, "Download PNG")
    assert (name, open_image(file).size) == ("cat.png", (1732, 1154))
    assert get_file_colours(open_image(file)) == get_swatches(page)
    assert all(request.method == "GET" and "?" not in request.url for request in requests)

    page.reload()
    expect(page.get_by_test_id("notice")).to_contain_text(translate("colour.upload.lost_image"))


def test_site_reports_sample_that_fails_to_load(site, new_page):
    board = Board(new_page(), f"{site.site_url}/colour/")
    board.select_option("Example", "Cat")
    board.page.context.set_offline(True)
    board.select_option("Example", "Rocket")
    expect(board.caption).to_contain_text(translate("colour.sample_unavailable"))
    board.click_button("Undo")
    expect_status(board.page, "451 × 300")
