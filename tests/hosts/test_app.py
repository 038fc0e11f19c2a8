"""End-to-end tests of the Streamlit host: navigation, themes, both transports, restarts."""

import re

import pytest
from playwright.sync_api import expect

from core.text import translate
from tests.support.accessibility import find_serious_violations
from tests.support.app import ANIMATIONS_ENDED, upload_table
from tests.support.browser import PHONE, ROOT, Board, Server, wait_until_idle
from ui.server import rpc
from ui.server.assets import STATIC_URL

API_PATTERN = f"**/{rpc.PATH}"
COUNT_MESSAGES = """() => {
  const send = WebSocket.prototype.send;
  window.messageCount = 0;
  WebSocket.prototype.send = function (message) { window.messageCount++; send.call(this, message) };
}"""
CLEAN_UP_COMPONENT = """async ([script, assets]) => {
  const { default: mount } = await import(`data:text/javascript,${encodeURIComponent(script)}`);
  const parentElement = document.body.appendChild(document.createElement("div"));
  const data = new TextEncoder().encode(JSON.stringify({ assets, files: ["file-list.js"], rows: [] }));
  const cleanUp = mount({ parentElement, data });
  const waitForFrame = () => new Promise(requestAnimationFrame);
  while (!parentElement.children.length) await waitForFrame();
  const countChildren = async () => (cleanUp(), await waitForFrame(), parentElement.children.length);
  return { attached: await countChildren(), detached: (parentElement.remove(), await countChildren()) };
}"""


def test_state_survives_navigation_history_theme_change_and_reload(server, new_page):
    page = new_page(reduced_motion="reduce")
    page.goto(server.url)
    page.get_by_role("link", name="Perceptron").click()
    expect(page.get_by_role("heading", name="Perceptron")).to_be_visible()
    board = Board(page)
    wait_until_idle(page)
    page.evaluate(COUNT_MESSAGES)
    point_count = board.add_point()
    page.get_by_role("slider", name="Degree").press("ArrowRight")
    board.open_panel("Source code")
    assert page.evaluate("messageCount") == 0  # no script has run
    assert find_serious_violations(page) == []
    board.open_panel("Share").get_by_role("button", name="Present", exact=True).click()
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    page.get_by_role("button", name="Leave presentation").click()
    page.get_by_role("button", name="Hide").click()

    page.get_by_role("button", name="Regression").click()
    expect(page.get_by_role("menuitem", name="Linear regression")).to_be_visible()
    board.click(25, -25)
    expect(page.get_by_role("menuitem", name="Linear regression")).to_be_hidden()
    page.get_by_role("button", name="Regression").click()
    page.get_by_role("menuitem", name="Linear regression").click()
    expect(page.get_by_role("heading", name="Linear regression")).to_be_visible()
    expect(page).to_have_url(re.compile("#lesson="))
    page.go_back()
    expect(page.get_by_role("heading", name="Perceptron")).to_be_visible()
    board.expect_data_attribute("points", point_count)

    page.emulate_media(color_scheme="dark")
    expect(board.root.locator(".main-svg").first).to_have_css("background-color", "rgb(18, 19, 26)")
    board.navigate_to("compare")
    page.get_by_role("button", name=re.compile("nearest neighbours")).click()
    expect(page).to_have_url(re.compile(r"/neighbours\?"))
    board.reload()
    board.expect_data_attribute("points", point_count)

    # Streamlit calls the clean-up function both when newer data supersedes a call and on unmounting.
    loader = (ROOT / "ui/static/loader.js").read_text(encoding="utf-8")
    assert page.evaluate(CLEAN_UP_COMPONENT, [loader, STATIC_URL]) == {"attached": 1, "detached": 0}


def test_tap_that_closes_mobile_sidebar_adds_no_point(server, new_page):
    board = Board(new_page(reduced_motion="reduce", **PHONE), f"{server.url}/perceptron", details=False)
    page, point_count, sidebar = (
        board.page,
        board.get_data_attribute("points"),
        board.page.get_by_test_id("stSidebar"),
    )
    wait_until_idle(page)
    x, y = board.to_pixel(28, -25)
    page.get_by_test_id("stExpandSidebarButton").tap()
    expect(sidebar).to_have_attribute("data-collapsed", "false")
    page.touchscreen.tap(x, y)
    expect(sidebar).to_have_attribute("data-collapsed", "true")
    page.wait_for_function(ANIMATIONS_ENDED)
    wait_until_idle(page)
    assert board.get_data_attribute("points") == point_count
    page.touchscreen.tap(x, y)
    board.expect_data_attribute("points", point_count + 1)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth - main.clientWidth") == 0


@pytest.mark.parametrize(
    "handle_route", [lambda route: route.fulfill(status=403), lambda route: None], ids=["403", "none"]
)
def test_lesson_falls_back_to_websocket_when_post_is_blocked(server, new_page, handle_route):
    page = new_page(reduced_motion="reduce")
    page.route(API_PATTERN, handle_route)
    board = Board(page, f"{server.url}/perceptron")
    point_count = board.get_data_attribute("points")
    for offset in range(5):
        board.click(-12 + 2 * offset, -24)
    board.expect_data_attribute("points", point_count + 5)
    board.open_panel("Share")
    assert b'"perceptron"' in board.download("Save a lesson file")


def test_state_survives_server_restarts(new_page):
    table = "a,b\n" + "".join(f"{i / 2},{i % 7}\n" for i in range(3000))
    with Server() as server:
        page = new_page(reduced_motion="reduce")
        board = Board(page, f"{server.url}/polynomial")
        slider, point_count = page.locator(".fs-sidebar").get_by_role("slider").first, board.add_point((5, 5))
        page.get_by_role("button", name="日本語").click()
        expect(page.locator(".fs-page")).to_have_attribute("lang", "ja")
        board.wait_until_loaded()
        slider.press("ArrowRight")
        board.expect_data_attribute("steps", 7)

        server.stop()
        board.click(6, 5)
        server.start()
        board.expect_data_attribute("points", point_count + 1)
        wait_until_idle(page)
        expect(page.get_by_role("button", name="English")).to_be_visible()
        page.get_by_role("button", name="English").click()
        expect(page.locator(".fs-page")).to_have_attribute("lang", "en")

        board.open_panel("Your data")
        board.open_table_import()
        upload_table(page, table)
        board.expect_data_attribute("points", 3000)
        board.reload()
        assert board.get_data_attribute("points") == 3000

        server.stop()
        page.goto("about:blank")
        server.start()
        page.go_back()
        expect(page.get_by_text(translate("share.lost_table"))).to_be_visible()
        board.wait_until_loaded()
        board.click_button("Undo")
        board.expect_data_attribute("points", point_count + 1)
        board.expect_data_attribute("steps", 7)


def test_state_is_restored_after_session_expires_while_disconnected(new_page):
    with Server("--server.disconnectedSessionTTL=0") as server:
        page, sockets = new_page(reduced_motion="reduce"), []
        page.route_web_socket(
            "**/stream", lambda socket: sockets.append((socket, socket.connect_to_server()))
        )
        board = Board(page, f"{server.url}/polynomial")
        point_count = board.add_point((5, 5))
        with page.expect_response(lambda response: "restore" in (response.request.post_data or "")):
            for endpoint in sockets[0]:
                endpoint.close()
        board.click(6, 5)
        board.expect_data_attribute("points", point_count + 1)
