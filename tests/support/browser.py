"""Starts the app and drives its board, for browser tests and benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from core.frontend.contents import SECTIONS
from core.text import translate

ROOT = Path(__file__).resolve().parents[2]
STREAMLIT_COMMAND = (sys.executable, "-m", "streamlit", "run")
LAPTOP = {"width": 1366, "height": 768}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# What a browser's own bars leave of those screens.
SHORT_LAPTOP = {"width": 1366, "height": 650}
SHORT_PHONE = PHONE | {"viewport": {"width": 390, "height": 750}}
NO_NETWORK_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
# Chromium keeps only the last --disable-features, so this repeats those of Playwright's that affect a page.
DISABLED_FEATURES = (
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay,"
    "MediaRouter,OptimizationHints,PaintHolding,ThirdPartyStoragePartitioning,"
    # Each window would load these parts of the browser's own interface, in a renderer process of their own.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton,"
    # A spare renderer starts at a low priority and keeps it, so on a busy machine its tab starves.
    "SpareRendererForSitePerProcess"
)
# Compositing through an emulated GPU is slower than without one. WebGL still gets SwiftShader.
RENDERING_FLAGS = ["--disable-gpu", "--enable-unsafe-swiftshader", f"--disable-features={DISABLED_FEATURES}"]
TIMEOUT_MS = int(os.environ.get("TEST_TIMEOUT_MS", "90000"))
expect.set_options(timeout=TIMEOUT_MS)


def find_free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def launch_chromium(playwright):
    """Launch the Chromium on the PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return playwright.chromium.launch(executable_path=path, args=[*NO_NETWORK_FLAGS, *RENDERING_FLAGS])


def create_context(browser, **options):
    context = browser.new_context(**{"viewport": LAPTOP, "locale": "en-GB"} | options)
    context.set_default_timeout(TIMEOUT_MS)
    context.add_init_script(MARK_RERUN_SCRIPT)
    return context


def open_page(context, errors):
    """Return a new tab, whose script errors and requests to other hosts are appended to `errors`."""

    def check_request(request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.hostname not in ("localhost", "127.0.0.1"):
            errors.append(f"outside request: {request.url}")

    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("request", check_request)
    return page


class Server:
    def __init__(
        self, *options, program=(*STREAMLIT_COMMAND, "app.py"), directory=ROOT, base_path="", env=None
    ):
        self.port = find_free_port()
        self.url = f"http://localhost:{self.port}{base_path}"
        self.command = [*program, f"--server.port={self.port}"]
        self.command += ["--server.headless=true", f"--server.baseUrlPath={base_path}", *options]
        self.health_url = f"{self.url}/_stcore/health"
        self.directory = directory
        self.env = os.environ | (env or {})

    def start(self):
        self.process = subprocess.Popen(
            self.command, cwd=self.directory, env=self.env, stdout=subprocess.DEVNULL
        )
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                urllib.request.urlopen(self.health_url, timeout=2).close()
                return self
            except OSError:
                time.sleep(0.05)
        self.stop()
        raise RuntimeError("the server did not start")

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


OPEN_DETAILS_SCRIPT = "try { localStorage['fitscope-details'] ??= 'open' } catch {}"
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}
WAIT_TWO_FRAMES_SCRIPT = (
    "new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(resolve))))"
)
# Streamlit's page appears idle between a rerun request and the server's first message. This marks that time.
MARK_RERUN_SCRIPT = """{
  const RERUN_TAG = 0x5a, send = WebSocket.prototype.send;
  const mark = (isPending) => document.documentElement.toggleAttribute("data-rerun-pending", isPending);
  const unmark = () => mark(false);
  WebSocket.prototype.send = function (message) {
    if (message[0] === RERUN_TAG) mark(true);
    for (const event of ["message", "close"]) this.addEventListener(event, unmark);
    send.call(this, message);
  };
}"""
BUSY_SELECTOR = (
    ".fs-busy, .fs-page [aria-busy=true]:not(.fs-caption), [data-rerun-pending], "
    "[data-testid=stSkeleton], [data-stale=true], "
    "[data-testid=stApp]:not([data-test-script-state=notRunning][data-test-connection-state=CONNECTED])"
)
# Resolves when nothing has been running, loading or pending for three consecutive frames.
WAIT_UNTIL_IDLE_SCRIPT = """async (busy) => {
  for (let idle = 0; idle < 3; idle = document.querySelector(busy) ? 0 : idle + 1) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }
  return true;
}"""


def wait_until_idle(page):
    page.wait_for_function(WAIT_UNTIL_IDLE_SCRIPT, arg=BUSY_SELECTOR)


def wait_until(page, condition):
    """Call `condition` every other frame, and return its first true value."""
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out waiting for the condition"
        page.evaluate(WAIT_TWO_FRAMES_SCRIPT)
    return value


class Board:
    """A page object for the board. Positions are in data coordinates."""

    def __init__(self, page, url=None, details=True, within=None):
        self.page = page
        if url and details:
            page.context.add_init_script(OPEN_DETAILS_SCRIPT)
        if url:
            page.goto(url)
        self.root, self.caption, self.note, self.panel, self.guide = map(
            (within or page).get_by_test_id, ("board", "caption", "note", "panel", "guide")
        )
        self.wait_until_loaded()

    def wait_until_loaded(self):
        self.wait_for_reply()
        expect(self.page.locator(".fs-prose[aria-busy=true]")).to_have_count(0)  # formulas move the board

    def wait_for_reply(self):
        expect(self.root).to_have_attribute("data-steps", re.compile(r"\d+"))
        expect(self.root).not_to_have_class(re.compile("fs-busy"))

    def reload(self):
        self.page.reload()
        self.wait_until_loaded()

    def navigate_to(self, name, language="en"):
        """Navigate to the page `name` through the host's menu."""
        title = translate(f"{name}.title", language)
        section = next(section for section, names in SECTIONS.items() if name in names)
        self.page.get_by_role("button", name=translate(f"app.{section}", language), exact=True).click()
        self.page.get_by_role("menuitem", name=title).click()
        expect(self.page.get_by_role("heading", name=title)).to_be_visible()
        self.wait_until_loaded()

    def add_point(self, position=(-12, -20)):
        """Click at `position`, wait for the fit, and return the new point count."""
        count = self.get_data_attribute("points") + 1
        self.click(*position)
        self.expect_data_attribute("points", count)
        return count

    def copy_link(self):
        """Click "Copy link" and return the clipboard's text. The context needs the CLIPBOARD options."""
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.root.locator("[data-action=link]").click()
        return wait_until(self.page, lambda: self.page.evaluate("navigator.clipboard.readText()"))

    def download(self, label):
        with self.page.expect_download() as download_info:
            self.page.get_by_role("button", name=label).click()
        return download_info.value.path().read_bytes()

    def open_table_import(self):
        """Open and return the app's import dialog. The panel "Your data" must be open."""
        self.panel.get_by_role("button", name=re.compile("table…|表を")).click()
        dialog = self.page.get_by_role("dialog")
        expect(dialog.get_by_role("textbox").first).to_be_visible()
        wait_until_idle(self.page)
        return dialog

    def paste_table(self, cells):
        """Paste `cells` into the import dialog, which must be open."""
        textarea = self.page.get_by_role("dialog").locator("textarea").first
        textarea.fill(cells)
        textarea.blur()
        expect(textarea).to_be_empty()
        wait_until_idle(self.page)

    def close_table_import(self):
        self.page.get_by_role("button", name=re.compile("^(Done|完了)$")).click()
        expect(self.page.get_by_role("dialog")).to_have_count(0)
        wait_until_idle(self.page)

    def read_caption(self):
        """Return the caption's text once its arithmetic, which follows the plot, is typeset."""
        wait_until_idle(self.page)
        return self.caption.text_content()

    def get_viewport(self):
        self.wait_for_reply()
        self.page.evaluate(WAIT_TWO_FRAMES_SCRIPT)
        return self.evaluate_on_chart("[...chart.layout.xaxis.range, ...chart.layout.yaxis.range]")

    def get_data_attribute(self, name):
        return int(self.root.get_attribute(f"data-{name}"))

    def expect_data_attribute(self, name, value):
        expect(self.root).to_have_attribute(f"data-{name}", str(value))

    def click_button(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def evaluate_on_chart(self, expression):
        return self.root.locator(".js-plotly-plot").first.evaluate(f"chart => {expression}")

    def get_points(self):
        """Return the points of Plotly's trace. New points join it one frame after their fit is painted."""
        self.wait_for_reply()
        for _ in range(2):
            self.page.evaluate(WAIT_TWO_FRAMES_SCRIPT)
        return list(zip(*self.evaluate_on_chart("[chart.data[0].x, chart.data[0].y]"), strict=True))

    def to_pixel(self, x, y):
        self.root.locator(".fs-stage").scroll_into_view_if_needed()
        return self.evaluate_on_chart(
            f"""{{ const {{xaxis, yaxis}} = chart._fullLayout, box = chart.getBoundingClientRect();
            return [box.left + xaxis._offset + xaxis.l2p({x}), box.top + yaxis._offset + yaxis.l2p({y})] }}"""
        )

    def click(self, x, y, **options):
        self.page.mouse.click(*self.to_pixel(x, y), **options)

    def drag(self, start, end, release=True):
        self.page.mouse.move(*self.to_pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.to_pixel(*end), steps=8)
        if release:
            self.page.mouse.up()

    def select_option(self, label, option):
        """Select `option` in the front end's select element named `label`."""
        self.page.get_by_role("combobox", name=label).select_option(label=option)
        self.wait_for_reply()

    def open_panel(self, title):
        self.page.locator(".fs-below-board").get_by_role("button", name=title, exact=True).click()
        expect(self.panel).to_have_attribute("aria-busy", "false")
        self.wait_until_loaded()
        return self.panel

    def run_experiment(self, question, guess="Just show me"):
        self.page.get_by_role("button", name="Experiments").click()
        self.page.get_by_role("menuitem", name=question).click()
        card = self.page.get_by_test_id("experiment")
        expect(card).to_contain_text(question)
        expect(self.caption).to_contain_text(translate("lesson.guess.waiting"))
        if guess:
            card.get_by_role("button", name=guess).click()
            expect(card.get_by_role("button", name="Close")).to_be_visible()
            expect(self.caption).not_to_contain_text(translate("lesson.guess.waiting"))
