"""The smallest host of the front end: one page, and a `RequestHandler` for each time that it is loaded."""

import gc
import mimetypes
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from core.board.files import PLOTLY_PATH
from core.frontend.assets import ASSETS, STYLESHEETS
from core.frontend.handler import RequestHandler

FILES = {f"/assets/{name}": path for name, path in (ASSETS | {"plotly.js": PLOTLY_PATH}).items()}
BLANK_PAGE = b'<!doctype html><link rel="icon" href="/assets/icon.svg">'
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Fitscope</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="/assets/icon.svg">
<style>
body { margin: 60px 0 0; --fs-header-height: 60px; font-family: sans-serif; color-scheme: light dark;
  color: light-dark(#1d1f2b, #eceef5); background: light-dark(#fff, #12131a) }
body.presenting { margin: 0; --fs-header-height: 0px }
</style>%(stylesheets)s<main></main><script src="/assets/plotly.js"></script>
<script type="module">
import { browserStorage } from "/assets/browser-storage.js";
import { mount } from "/assets/mount.js";
const getLanguage = () => new URLSearchParams(location.search).get("lang") ?? "en";
const createTransport = (token) => ({
  async request(message) {
    for (;;) {
      try {
        const response = await fetch(`/${token}`, { method: "POST", body: JSON.stringify(message) });
        return await response.json();
      } catch {
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    }
  },
});
const router = {
  getUrl: (page) => `/${page}?lang=${getLanguage()}`,
  navigate: (page) => show(history.pushState(null, "", router.getUrl(page))),
  setPresenting: (presenting) => document.body.classList.toggle("presenting", presenting),
  setLanguage: (language) => show(history.replaceState(null, "", `?lang=${language}`)),
};
let page, storage, transport;
function show() {
  window.mountedPage?.destroy();
  page = location.pathname.slice(1) || "home";
  const host = { page, language: getLanguage(), transport, storage, router };
  window.mountedPage = mount(document.querySelector("main"), host);
}
function openSession() {
  window.token = crypto.randomUUID();
  transport = createTransport(window.token);
  const save = (data) => storage === ownStorage && browserStorage.save(data);
  const ownStorage = { ...browserStorage, save };
  storage = ownStorage;
  show();
}
// These two have the effect of a new tab, without the cost of loading Plotly again.
window.closeTab = () => {
  window.mountedPage?.destroy();
  window.mountedPage = storage = null;
  sessionStorage.clear();
  localStorage.removeItem("fitscope-guides");
};
window.reopenTab = ([url, details]) => {
  history.pushState(null, "", url);
  if (browserStorage.details.open !== details) browserStorage.details.toggle();
  localStorage["fitscope-details"] = details ? "open" : "";
  openSession();
};
window.router = router;
addEventListener("popstate", () => (location.pathname.slice(1) || "home") !== page && show());
openSession();
</script>"""


class HttpHandler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        if path := FILES.get(urlsplit(self.path).path):
            return self.send_content(path.read_bytes(), mimetypes.guess_type(path)[0], "max-age=3600")
        if self.path == "/blank":
            return self.send_content(BLANK_PAGE, "text/html")
        links = "".join(f'<link rel="stylesheet" href="/assets/{name}">' for name in STYLESHEETS)
        page = PAGE % {"stylesheets": links}
        return self.send_content(page.encode(), "text/html")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.server.is_available:
            return self.send_error(503)
        handler = self.server.handlers.setdefault(self.path[1:], RequestHandler())
        return self.send_content(handler.handle_json(body), "application/json")

    def send_content(self, content, content_type, cache_control="no-cache"):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", cache_control)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class FrontendServer(ThreadingHTTPServer):
    """`handlers` holds the sessions, by the token of their page load."""

    request_queue_size = 64
    is_available = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HttpHandler)
        self.url, self.handlers = f"http://localhost:{self.server_port}", {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def restart(self):
        """Discard every session, and the tables and mails that a snapshot holds only by weak reference."""
        self.handlers.clear()
        gc.collect()

    @contextmanager
    def simulate_outage(self):
        """Reject every POST inside the block, and then discard every session."""
        self.is_available = False
        try:
            yield
        finally:
            self.handlers.clear()
            self.is_available = True

    def handle_error(self, request, client_address):
        """Ignore connection resets from closed tabs. `handle_json` reports the product's own errors."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
