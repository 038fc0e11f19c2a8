"""These tests drive the front end in a browser, with no Streamlit."""

from collections import defaultdict

import pytest
from playwright.sync_api import expect

from core.text import translate
from tests.support.browser import CLIPBOARD, LAPTOP, Board, create_context, open_page
from tests.support.frontend_server import FrontendServer
from tests.support.uploads import upload_table

RECORD_STEPS_SCRIPT = """
window.shownSteps = [];
new MutationObserver((records) => {
  for (const { target } of records) {
    const step = Number(target.dataset.step);
    if (!target.matches(".fs-autoplay-pending") && shownSteps.at(-1) !== step) shownSteps.push(step);
  }
}).observe(document, { subtree: true, attributeFilter: ["data-step"] })"""


class FrontendBoard(Board):
    def __init__(self, page, server, path, details=True):
        self.server = server
        if path.startswith("http") or not page.evaluate("'reopenTab' in window"):
            page.goto(f"{server.url}/blank")
            page.evaluate("value => localStorage['fitscope-details'] = value", "open" * details)
            page.goto(path if path.startswith("http") else f"{server.url}/{path}")
        else:
            page.evaluate("options => { shownSteps.length = 0; reopenTab(options) }", [f"/{path}", details])
        super().__init__(page)
        self.stage = self.root.locator(".fs-stage")

    def navigate_to(self, name, language="en"):
        self.page.evaluate("name => window.router.navigate(name)", name)
        self.wait_for_lesson(name, language)

    def wait_for_lesson(self, name, language="en"):
        expect(self.page.locator("h1")).to_have_text(translate(f"{name}.title", language))
        self.wait_until_loaded()

    def set_language(self, language):
        self.page.evaluate("language => window.router.setLanguage(language)", language)
        self.wait_until_loaded()

    def import_table(self, lesson, content, **options):
        self.modify_controller(lesson, lambda controller: upload_table(controller, content, **options))

    def modify_controller(self, lesson, change):
        """Call `change(controller)`, as a host's table import does, and refresh the page."""
        handler = self.server.handlers[self.page.evaluate("window.token")]
        with handler.lock:
            change(handler.session.workspace.get_controller(lesson))
        self.page.evaluate("window.mountedPage.refresh()")
        self.wait_for_reply()


@pytest.fixture(scope="session")
def frontend_server():
    with FrontendServer() as server:
        yield server


class TabPool:
    """Tests reuse tabs, since loading Plotly takes longer than most tests."""

    def __init__(self, browser, server):
        self.browser, self.blank_url = browser, f"{server.url}/blank"
        self.idle_pages, self.errors = defaultdict(list), []  # the pages are keyed by their options
        self.contexts = {}  # each maps to the list of idle pages that its page returns to

    def acquire(self, **options):
        """Return a tab that shows nothing, in a context with `options`."""
        idle_pages = self.idle_pages[repr(sorted(options.items()))]
        if idle_pages:
            return idle_pages.pop()
        # A separate context, since a background tab gets few animation frames.
        context = create_context(self.browser, **options)
        context.add_init_script(RECORD_STEPS_SCRIPT)
        self.contexts[context] = idle_pages
        return open_page(context, self.errors)

    def release(self, page):
        if page.is_closed():
            return
        page.unroute_all(behavior="ignoreErrors")
        page.context.set_offline(False)
        page.mouse.up()
        page.mouse.move(0, 0)
        if not page.evaluate("'closeTab' in window"):
            page.goto(self.blank_url)
        page.evaluate("window.closeTab?.(); sessionStorage.clear(); scrollTo(0, 0)")
        self.contexts[page.context].append(page)


@pytest.fixture(scope="session")
def tab_pool(browser, frontend_server):
    pool = TabPool(browser, frontend_server)
    yield pool
    for context in pool.contexts:
        context.close()


@pytest.fixture
def script_errors(tab_pool):
    """Uncaught errors and requests to other hosts. Any that a test leaves in the list fail it."""
    tab_pool.errors.clear()
    yield tab_pool.errors
    assert not tab_pool.errors


@pytest.fixture
def open_board(tab_pool, frontend_server, script_errors):
    """A function that opens a path or link in a tab with no session, and returns its board.

    `details` is whether "Maths and tools" is open. An absolute URL always reloads the document. Motion is
    reduced by default, since each frame of a transition is a Plotly redraw.
    """
    pages = []

    def create_board(
        path, details=True, viewport=LAPTOP, color_scheme="light", reduced_motion="reduce", **options
    ):
        page = tab_pool.acquire(**CLIPBOARD | options)
        pages.append(page)
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme, reduced_motion=reduced_motion)
        return FrontendBoard(page, frontend_server, path, details)

    yield create_board
    for page in reversed(pages):
        tab_pool.release(page)
    frontend_server.handlers.clear()
