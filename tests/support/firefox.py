"""Drives the Firefox on the PATH over WebDriver BiDi, since Playwright drives only its own build."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.support.browser import TIMEOUT_MS

EXECUTABLE = shutil.which("firefox-esr") or shutil.which("firefox")
TIMEOUT_SECONDS = TIMEOUT_MS / 1000
DISABLED_PREFERENCES = [
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "app.normandy.enabled",
]


@contextmanager
def launch_firefox(profile):
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", false);\n' for name in DISABLED_PREFERENCES)
    )
    command = [EXECUTABLE, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


class Firefox:
    """One tab. A `context` parameter names one of its frames, and defaults to the tab."""

    def __init__(self, socket):
        self.socket, self.ids = socket, count()
        self.call_command("session.new", capabilities={})
        self.tab = self.call_command("browsingContext.getTree")["contexts"][0]["context"]
        self.call_command(
            "browsingContext.setViewport", context=self.tab, viewport={"width": 1366, "height": 768}
        )

    def send_command(self, method, **params):
        self.socket.send(json.dumps({"id": (id := next(self.ids)), "method": method, "params": params}))
        while (response := json.loads(self.socket.recv(TIMEOUT_SECONDS))).get("id") != id:
            pass
        return response

    def call_command(self, method, **params):
        response = self.send_command(method, **params)
        assert response["type"] == "success", response
        return response["result"]

    def open_url(self, url):
        self._navigate("navigate", url=url)

    def reload(self):
        self._navigate("reload")

    def go_back(self):
        self._navigate("traverseHistory", delta=-1)

    def _navigate(self, command, **params):
        """Run `command`, and wait for the new document.

        Firefox's own wait can end before the old document unloads, so that document gets a marker.
        """
        marker = next(self.ids)
        self.wait_until(f"window.marker = {marker}")
        self.call_command(f"browsingContext.{command}", context=self.tab, **params)
        self.wait_until(f"window.marker !== {marker} && document.readyState === 'complete'")

    def get_frames(self):
        """Return the contexts of the page's iframes, in document order."""
        script = {"expression": "Array.from(frames)", "target": {"context": self.tab}, "awaitPromise": False}
        return [
            item["value"]["context"]
            for item in self.call_command("script.evaluate", **script)["result"]["value"]
        ]

    def evaluate(self, expression, context=None):
        """Return the value of `expression`, or None if it throws, as it may while a page is loading."""
        target = {"context": context or self.tab}
        response = self.send_command(
            "script.evaluate", expression=f"JSON.stringify({expression})", target=target, awaitPromise=False
        )
        return json.loads(response.get("result", {}).get("result", {}).get("value", "null"))

    def wait_until(self, expression, context=None):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (value := self.evaluate(expression, context)):
            assert time.monotonic() < deadline, f"timed out waiting for {expression}"
            time.sleep(0.05)
        return value

    def click(self, selector, x=0.5, y=0.5, context=None):
        """Click the element at `x` and `y`, which are fractions of its width and height."""
        box = self.wait_until(
            f"document.querySelector({json.dumps(selector)}).getBoundingClientRect()", context
        )
        position = {"x": round(box["x"] + x * box["width"]), "y": round(box["y"] + y * box["height"])}
        events = [
            {"type": "pointerMove", **position},
            *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")),
        ]
        actions = [{"type": "pointer", "id": "mouse", "actions": events}]
        self.call_command("input.performActions", context=context or self.tab, actions=actions)

    def wait_for_board(self, context=None, **attributes):
        """Wait for an idle board with these data-* `attributes`."""
        selector = "".join(f"[data-{name}='{value}']" for name, value in attributes.items())
        self.wait_until(f'!!document.querySelector(".fs-board{selector}:not(.fs-busy)")', context)
