"""The exported files, as a browser renders, downloads and opens them."""

import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence
from playwright.sync_api import expect

from core.board.protocol import to_json
from core.board.theme import PALETTES
from core.exports import animation, player, worksheet
from core.exports.figure import build_figure
from core.text import translate
from tests.core.exports.test_files import MARKUP_TEXT, create_renamed_lesson, try_fit
from tests.core.lessons.test_every_lesson import EDGE_CASES, create_points
from tests.support import firefox
from tests.support.browser import Board, create_context, open_page, wait_until_idle
from tests.support.exports import RENDER_FRAMES, decode_image, render_export, render_frames
from tests.support.lessons import (
    EDITABLE_LESSONS,
    LESSONS,
    create_controller,
    get_points,
    load_points,
    replace_points,
)
from tests.support.minimal_lesson import MinimalLesson, register_minimal_lesson

LIGHT, DARK = PALETTES["light"], PALETTES["dark"]


@pytest.fixture(scope="module")
def page(browser, frontend_server):
    """One page with Plotly loaded, shared by the tests that only render in it."""
    errors = []
    with create_context(browser) as context:
        yield Board(open_page(context, errors), f"{frontend_server.url}/line").page
    assert not errors


@pytest.fixture(params=[*LESSONS, MinimalLesson.name])
def controller(request):
    with register_minimal_lesson():
        yield create_controller(request.param)


@pytest.fixture
def short_gif(monkeypatch):
    monkeypatch.setattr(animation, "MAX_STEPS", 2)
    monkeypatch.setattr(animation, "MAX_IMAGES_PER_STEP", 2)


def save_download(page, label, directory):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    path = directory / download.value.suggested_filename
    download.value.save_as(path)
    return path


def open_offline(new_page, path, **options):
    """Return the board in the exported file, and a list that collects its requests and console errors."""
    page, errors = new_page(offline=True, **options), []
    allowed = ("data:", "blob:", path.as_uri())
    page.on("request", lambda request: request.url.startswith(allowed) or errors.append(request))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    return Board(page, path.as_uri()), errors


def to_pixels(image):
    return np.asarray(image.convert("RGB"), int)


def extract_images(html):
    return [to_pixels(decode_image(url)) for url in re.findall(r'<img [^>]*src="(data:[^"]+)"', html)]


def match_colour(pixels, colour):
    return np.abs(pixels - ImageColor.getrgb(colour)).max(axis=-1) < 12


# These cover a side chart, a gallery, a diagram, dates, fixed points, and none of those.
@pytest.mark.parametrize(
    "controller", ["line", "compare", "network", "sales", "spam", "minimal"], indirect=True
)
def test_html_export_plays_offline(controller, new_page, tmp_path):
    lesson, path = controller.get_lesson("en"), tmp_path / "run.html"
    path.write_text(player.build_html(lesson), encoding="utf-8")
    board, errors = open_offline(new_page, path, reduced_motion="reduce")
    expect(board.caption).to_contain_text(lesson.get_caption(lesson.steps[0]))
    for name in ("Zoom out", "Zoom out", "Play"):
        board.root.get_by_role("button", name=name, exact=True).dispatch_event("click")
    expect(board.root).not_to_have_attribute("data-step", "0")
    board.click_button("Last step")
    board.expect_data_attribute("step", len(lesson.steps) - 1)
    expect(board.caption).to_contain_text(" ".join(lesson.describe_stop_reason()))
    expect(board.root.get_by_role("button", name=re.compile("Undo|Clear|Copy link|You try"))).to_have_count(0)
    board.wait_for_reply()
    assert errors == []


@pytest.mark.usefixtures("short_gif")
def test_exports_contain_state_at_time_of_click(open_board, new_page, tmp_path):
    board = open_board("kmeans?lang=ja", color_scheme="dark")
    bounds = get_points(create_controller("kmeans")).default_bounds
    board.open_panel("書き出し")
    point_count = board.add_point(bounds.centre + bounds.size / 4)
    sentence = board.caption.get_by_test_id("sentence").text_content()
    wait_until_idle(board.page)
    equation = board.caption.get_by_role("math").get_attribute("aria-label")

    table = save_download(board.page, "ステップの表 (CSV)", tmp_path).read_text(encoding="utf-8-sig")
    *_, caption, arithmetic = list(csv.reader(table.splitlines()))[-1]
    assert caption.startswith(sentence) and equation in arithmetic
    assert save_download(board.page, "Python スクリプト", tmp_path).suffix == ".py"
    gif = Image.open(save_download(board.page, "アニメーション (GIF)", tmp_path))
    assert gif.n_frames > 1 and match_colour(to_pixels(gif)[0], DARK["paper"]).all()
    for label, image_count in (("ワークシート", 1), ("解答", worksheet.STEP_COUNT)):
        html = save_download(board.page, label, tmp_path).read_text(encoding="utf-8")
        assert html.startswith("<!doctype html>") and f"<h1>{label}：" in html
        corners = [match_colour(pixels[0, 0], LIGHT["paper"]) for pixels in extract_images(html)]
        assert corners == [True] * image_count

    path = save_download(board.page, "ウェブページ (HTML)", tmp_path)
    saved, errors = open_offline(new_page, path, color_scheme="dark")
    saved.click_button("最後のステップ")
    expect(saved.caption).to_contain_text(sentence)
    expect(saved.caption.get_by_role("math")).to_have_attribute("aria-label", equation)
    assert len(saved.get_points()) == point_count
    assert saved.evaluate_on_chart("chart.layout.paper_bgcolor") == DARK["paper"]
    saved.page.emulate_media(color_scheme="light")
    expect(saved.root).to_have_css("--fs-paper", LIGHT["paper"])
    with saved.page.expect_download() as download:
        saved.root.locator("[data-action=png]").click()
    assert Image.open(download.value.path()).format == "PNG"
    assert errors == []


@pytest.mark.usefixtures("short_gif")
def test_gif_matches_rendered_frames(controller, page):
    job = animation.create_gif_job(controller.get_lesson("ja"))
    figure = job.data["figure"]
    expected = [to_pixels(image) for image in render_frames(page, figure, DARK)]
    gif = Image.open(io.BytesIO(render_export(page, job, DARK)))
    assert gif.info["loop"] == 0
    for frame, pixels, duration in zip(
        ImageSequence.Iterator(gif), expected, job.data["durations"], strict=True
    ):
        assert np.abs(to_pixels(frame) - pixels).mean() < 1
        assert frame.info["duration"] == duration
    assert gif.info["duration"] == animation.LAST_IMAGE_MS
    assert match_colour(expected[0][0], DARK["paper"]).all()
    changed = (expected[0] != expected[-1]).any(axis=2)
    counter, chart, cursor = changed[:45, -240:], changed[50:400, :550], changed[70:170, 580:]
    assert counter.any() and chart.any()
    assert changed[420:].any() or not figure["frames"][0]["caption"]
    assert cursor.any() or not figure["criterion"]
    if figure["side_chart"] and figure["side_chart"].diagram:
        assert changed[220:400, 580:].mean() > 0.05  # more than the cursor alone would change


def test_repeated_frame_adds_few_bytes_to_gif(page):
    job = animation.create_gif_job(create_controller("kmeans").get_lesson("en"))
    first, sizes = job.data["figure"]["timeline"][0], []
    for image_count in (1, 2):
        job.data["figure"]["timeline"] = [first] * image_count
        sizes.append(len(render_export(page, job, LIGHT)))
    assert sizes[0] < sizes[1] < 1.1 * sizes[0]


def test_worksheet_image_includes_outlier_despite_zoom(page):
    controller = create_controller("perceptron")
    original = get_points(controller)
    outlier = original.default_bounds.centre + original.default_bounds.size * (1.5, 0)
    replace_points(
        controller,
        replace(original, xy=np.vstack([original.xy, outlier]), label=np.append(original.label, 0)),
    )

    def has_point_at_right_edge():
        job = worksheet.create_worksheet_job(controller.get_lesson("en"), sample=False)
        (pixels,) = extract_images(render_export(page, job, LIGHT).decode())
        return match_colour(pixels[:, -100:], LIGHT["c0"]).any()

    assert has_point_at_right_edge()
    controller.update_state(view=original.default_bounds)
    assert has_point_at_right_edge()


def test_user_text_and_degenerate_points_are_rendered(page):
    lessons = [create_renamed_lesson("logistic", MARKUP_TEXT * 20)]
    for i, xy in enumerate(EDGE_CASES.values()):
        for name in (EDITABLE_LESSONS * 2)[i % len(EDITABLE_LESSONS) :][:3]:
            load_points(controller := create_controller(name), create_points(xy))
            lessons += filter(None, [try_fit(controller)])
    assert len(lessons) > len(EDGE_CASES)
    for lesson in lessons:
        figure = build_figure(lesson, [len(lesson.steps) - 1], animation.CHART_SIZE, annotated=True)
        (image,) = render_frames(page, figure, LIGHT)
        assert image.width == 840 and image.height <= 760
        assert to_pixels(image)[60:340, 80:540].std() > 0


def test_user_text_stays_escaped_when_images_are_embedded(page):
    job = worksheet.create_worksheet_job(create_renamed_lesson("logistic", MARKUP_TEXT))
    html = render_export(page, job, LIGHT).decode()
    assert "&lt;script&gt;alert(1)" in html and "<script" not in html


def test_export_includes_uncommitted_input_value(open_board):
    board = open_board("kmeans")
    board.open_panel("Take away")

    def download_key():
        with board.page.expect_download() as download:
            board.page.get_by_role("button", name="Answer key", exact=True).click()
        return download.value.path().read_bytes()

    before = extract_images(download_key().decode())
    board.page.get_by_role("spinbutton", name="Seed").fill("123")
    key = download_key()
    (controller := create_controller("kmeans")).set_setting("seed", 123)
    job = worksheet.create_worksheet_job(controller.get_lesson("en"), answers=True)
    assert key == render_export(board.page, job, LIGHT)
    assert (before[0] != extract_images(key.decode())[0]).any()


def test_canvas_failure_shows_error_and_other_downloads_work(open_board):
    board = open_board("line")
    panel = board.open_panel("Take away")
    board.page.evaluate("""() => {
      HTMLCanvasElement.prototype.toDataURL = () => { throw new Error("canvas is blocked") };
      window.reportError = () => {};
    }""")
    panel.get_by_role("button", name="Worksheet", exact=True).click()
    expect(board.page.get_by_text(translate("export.render_failed", "en"))).to_be_visible()
    assert b"caption" in board.download("Steps (CSV)")
    board.reload()  # the next test reuses this tab


@pytest.mark.skipif(not firefox.EXECUTABLE, reason="Firefox is not installed")
def test_firefox_and_chromium_render_matching_images(frontend_server, page, tmp_path):
    job = worksheet.create_worksheet_job(create_controller("logistic").get_lesson("en"), False, True)
    figure = job.data["figure"]
    with firefox.launch_firefox(tmp_path) as firefox_page:
        firefox_page.open_url(f"{frontend_server.url}/line")
        argument = json.dumps(to_json([figure, LIGHT]).decode())
        firefox_page.evaluate(
            f"({RENDER_FRAMES})({argument}).then((urls) => Object.assign(window, {{ urls }}))"
        )
        urls = firefox_page.wait_until("window.urls")
    for url, expected in zip(urls, render_frames(page, figure, LIGHT), strict=True):
        assert np.abs(to_pixels(decode_image(url)) - to_pixels(expected)).mean() < 2
