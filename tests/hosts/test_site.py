"""The static site in Chromium: a tour, its previews, its failure messages, and every lesson under Pyodide."""

import json
import re

import pytest
from playwright.sync_api import expect

from core.frontend.handler import create_preview
from core.lessons import registry
from core.session.persistence import serialization
from core.site import packages
from core.site.pages import STARTUP_ARCHIVES
from core.text import LANGUAGES, translate
from tests.support.browser import Board, wait_until
from tests.support.lessons import create_controller, get_points
from tests.support.site import COURSE_POINTS, COURSE_TITLE, serve_site, write_embedding_page

RECORD_STEPS = """window.steps = new Set();
new MutationObserver(([{ target }]) => steps.add(target.dataset.step))
  .observe(document, { subtree: true, attributeFilter: ["data-step"] })"""
START_WORKER = """async ([url, runtimeUrl]) => {
  const worker = new Worker(url, { type: "module" });
  window.callWorker = (message) => new Promise((resolve) => {
    worker.onmessage = ({ data }) => data.type === "progress" || resolve(data);
    worker.postMessage(message);
  });
  return callWorker({ runtimeUrl });
}"""


@pytest.fixture
def site(tmp_path_factory):
    with serve_site(tmp_path_factory) as server:
        yield server


def find_asset(site, name):
    (path,) = site.root.glob(f"my course/ml/fitscope-assets/*/{name}")
    return path


def get_asset_url(site, name):
    return f"{site.url}/{find_asset(site, name).relative_to(site.root).as_posix()}"


def navigate_to(page, name, language="en"):
    page.locator(f"header a[href*='/{name}/']").first.dispatch_event("click")
    expect(page.get_by_role("heading", level=1)).to_have_text(translate(f"{name}.title", language))


def expect_plotted_points(page, expected):
    """Wait until the plot shows `expected`. Unlike the `Board` helpers, this does not wait for Python."""
    script = "document.querySelector('.js-plotly-plot')?.data?.map(({ x, y }) => [x, y])[0] ?? [[], []]"
    wait_until(page, lambda: sorted(zip(*page.evaluate(script), strict=True)) == sorted(map(tuple, expected)))


def get_default_points(lesson):
    return get_points(create_controller(lesson)).xy.tolist()


def click_plot(page, x=200):
    page.locator(".fs-stage").click(position={"x": x, "y": 350})


def test_editing_exports_and_navigation_end_to_end(site, new_page):
    site.python_unblocked.clear()
    page = new_page()
    page.add_init_script(RECORD_STEPS)
    page.goto(f"{site.site_url}/perceptron")
    page.wait_for_function("steps.has('0') && steps.has('1')")  # the preview plays without Python
    expect(page.get_by_role("progressbar")).to_be_visible()
    for x in (200, 260):
        click_plot(page, x)
    page.get_by_role("slider", name="Degree").fill("2")
    site.python_unblocked.set()

    board = Board(page)
    board.expect_data_attribute("points", 42)
    expect(page.get_by_test_id("status")).to_be_hidden()
    expect(page.get_by_role("slider", name="Degree")).to_have_value("2")
    board.root.locator("[data-action=details]").click()
    expect(page.locator(".katex").first).to_be_visible()

    panel = board.open_panel("Your data")
    expect(panel.get_by_role("row").nth(1)).to_be_visible()
    assert not any("export" in path and path.endswith(".bin") for path, _ in site.responses)
    board.open_panel("Take away")
    assert b"plotly.js" in board.download("Web page (HTML)")
    assert board.download("Animation (GIF)").startswith(b"GIF89a")
    assert b"<math" in board.download(re.compile("^Worksheet$"))
    assert sum(dict(site.responses).values()) < 12e6

    navigate_to(page, "logistic")
    board.wait_for_reply()
    board.add_point()
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text(translate("perceptron.title"))
    board.expect_data_attribute("points", 43)
    page.get_by_role("button", name="日本語").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(translate("perceptron.title", "ja"))
    navigate_to(page, "line", "ja")
    page.get_by_role("link", name="Fitscope", exact=True).click()
    page.get_by_role("link", name=COURSE_TITLE).click()
    board.expect_data_attribute("points", len(COURSE_POINTS))
    wait_until(page, lambda: "#lesson=" in page.url)
    assert "open=" not in page.url
    assert sum(path.endswith("wasm.bin") for path, _ in site.responses) == 1


def test_every_preview_plays_within_2_mb(site, new_page):
    site.python_unblocked.clear()
    page = new_page()
    page.goto(f"{site.site_url}/perceptron/")
    wait_until(page, lambda: any(path.endswith(STARTUP_ARCHIVES) for path, _ in site.responses))
    # Python and the typesetting libraries are both requested once the preview is on the board.
    paths = [path for path, _ in site.responses]
    end = next(index for index, path in enumerate(paths) if path.endswith(("/worker.js", "/typesetters.js")))
    assert any("/previews/" in path for path in paths[:end])
    assert any(path.endswith("/plotly.bin") for path in paths[:end])
    shared_bytes = sum(size for path, size in site.responses[:end] if "/previews/" not in path)
    preview_sizes = [path.stat().st_size for path in find_asset(site, "previews").glob("*/*")]
    assert shared_bytes + max(preview_sizes) < 2e6


def test_returning_visitor_sees_previews_and_edits_before_python_loads(site, new_page):
    site.extra_headers["Cache-Control"] = "no-store"  # so that each page load waits for Pyodide
    page = new_page()
    board = Board(page, f"{site.site_url}/perceptron/", details=False)
    page.get_by_role("slider", name="Degree").fill("2")
    board.wait_for_reply()
    navigate_to(page, "line")
    board.wait_for_reply()
    click_plot(page)
    board.expect_data_attribute("points", len(get_default_points("line")) + 1)
    edited_points = board.get_points()
    site.python_unblocked.clear()

    page.goto(f"{site.site_url}/compare/")
    expect_plotted_points(page, get_default_points("compare"))
    expect(board.caption).not_to_be_empty()
    navigate_to(page, "line")
    expect_plotted_points(page, edited_points)
    navigate_to(page, "perceptron")
    expect(page.get_by_role("slider", name="Degree")).to_have_value("2")
    expect(page.get_by_role("progressbar")).to_be_visible()


def test_link_shows_its_points_before_python_loads_and_keeps_edits(site, new_page):
    controller = create_controller("perceptron")
    controller.set_setting("size", 10)
    site.python_unblocked.clear()
    page = new_page()
    page.goto(f"{site.site_url}/line/?open={COURSE_TITLE.replace('&', '%26')}")
    expect_plotted_points(page, COURSE_POINTS)
    page.goto(f"{site.site_url}/perceptron/#lesson={serialization.create_links(controller.state)['address']}")
    expect_plotted_points(page, get_points(controller).xy.tolist())
    click_plot(page)

    # A sibling lesson shares the points, but is read-only until Python has applied the pending edit.
    navigate_to(page, "logistic")
    page.wait_for_function("document.querySelector('.js-plotly-plot')?.data?.[0].x.length === 11")
    click_plot(page, 260)
    site.python_unblocked.set()
    Board(page).expect_data_attribute("points", 11)


def test_damaged_link_shows_default_points(site, new_page):
    site.python_unblocked.clear()
    page = new_page()
    page.goto(f"{site.site_url}/perceptron/#lesson=eJwDAAAA")
    expect_plotted_points(page, get_default_points("perceptron"))


def expect_startup_error(root, key):
    expect(root.get_by_role("alert").locator("p")).to_have_text(
        [translate(f"site.{key}", code) for code in LANGUAGES]
    )


def test_sandboxed_iframe_works_with_cors_and_reports_error_without(site, new_page):
    page = new_page()
    page.goto(write_embedding_page(site, "perceptron/", sandbox="allow-scripts"))
    frame = page.frame_locator("iframe")
    expect_startup_error(frame, "needs_same_origin")
    site.extra_headers["Access-Control-Allow-Origin"] = "*"
    page = new_page()
    page.goto(write_embedding_page(site, "perceptron/", sandbox="allow-scripts"))
    frame = page.frame_locator("iframe")
    board = Board(page, within=frame)
    click_plot(frame)
    board.expect_data_attribute("points", 41)
    navigate_to(frame, "line")


def test_wrong_content_type_is_reported(site, new_page):
    site.javascript_type = "text/plain"
    page = new_page()
    page.goto(f"{site.site_url}/line/")
    expect_startup_error(page, "needs_content_type")


@pytest.mark.parametrize("name", ["mount.js", "plotly.bin", "wasm.bin"])
def test_missing_asset_is_reported(site, new_page, name):
    page = new_page()
    page.context.route(f"**/{name}", lambda route: route.fulfill(status=404))
    page.goto(f"{site.site_url}/line/")
    expect(page.get_by_text(translate("site.load_failed"))).to_be_visible()


def test_licence_texts_are_shipped(site):
    licences = find_asset(site, "licences.txt").read_text(encoding="utf-8")
    assert "PYTHON SOFTWARE FOUNDATION LICENSE VERSION 2" in licences
    assert "Mozilla Public License Version 2.0" in licences
    for name in (*packages.WHEEL_VERSIONS, "plotly", "jinja2", "markupsafe", "latex2mathml"):
        assert f"===== {name}-" in licences


def test_every_lesson_fits_under_pyodide_as_in_cpython(site, new_page):
    page = new_page()
    page.goto(write_embedding_page(site).replace("127.0.0.1", "localhost"))
    runtime_url = get_asset_url(site, "wasm.bin").removesuffix("wasm.bin")
    assert page.evaluate(START_WORKER, [get_asset_url(site, "worker.js"), runtime_url]) == {"type": "ready"}

    def send_request(**request):
        result = page.evaluate("(json) => callWorker({ id: 1, json, isDownload: true })", json.dumps(request))
        reply = json.loads(result["json"])
        assert "error" not in reply, request
        return reply

    for index, name in enumerate(registry.LESSONS):
        language = LANGUAGES[index % len(LANGUAGES)]
        expected, request = (
            create_preview(name, language),
            {"page": name, "language": language, "session": name},
        )
        reply = send_request(**request, restore={}, previewed_run=expected["state"]["run"])
        assert reply["state"] == expected["state"], name
        for field in ("steps", "stop_reason"):
            assert reply["scene"][field] == expected["scene"][field], name
        assert (
            reply["frames"][str(reply["index"])]["caption"] == expected["frames"][reply["index"]]["caption"]
        )
        for sequence, (panel, _) in enumerate(reply["page"]["panels"], 1):
            action = {"do": "panel", "lesson": name, "name": panel, "n": sequence}
            content = send_request(**request, actions=[action])["panel"]
            assert content["blocks"], (name, panel)
            for file_name in re.findall(r'"name": "([^"]+\.(?:csv|py|json))"', json.dumps(content)):
                assert send_request(**request, download=file_name)["file"], file_name
