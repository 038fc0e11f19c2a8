"""The app's entry points, on loopback, with the browser and every outbound request mocked."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
DOCUMENTED_OPTIONS = re.findall(
    r"(?:start\.py|run app\.py) (--[^&\n]*)", (ROOT / "docs/hosting.md").read_text("utf-8")
)
SERVER_SCRIPT = """
import http.client, json, os, subprocess, sys, threading, time
import requests
from streamlit import cli_util, net_util
from streamlit.web import cli
from streamlit.web.server import server_util
from streamlit.web.server.starlette import starlette_server

root, entry, port, *options = sys.argv[1:]
requested, opened, bind = [], [], starlette_server._bind_socket
requests.get = lambda url, **_: requested.append(url)
cli_util.open_browser = opened.append
net_util.get_internal_ip = lambda: "192.0.2.1"
starlette_server._bind_socket = lambda _, *rest: bind("127.0.0.1", *rest)

def request_page():
    while "app" not in sys.modules:  # by then the port is listening
        time.sleep(0.05)
    connection = http.client.HTTPConnection("127.0.0.1", int(port))
    connection.request("GET", "/")
    connection.getresponse()
    assert not server_util.is_url_from_allowed_origins("http://elsewhere.invalid")
    print(json.dumps({"requested": requested, "opened": opened}), flush=True)
    os._exit(0)

threading.Thread(target=request_page, daemon=True).start()
sys.path.insert(0, root)
sys.argv = [entry, *options, f"--server.port={port}"]
if entry == "fitscope":
    import command
    command.main()
else:
    import start
    start.install_requirements = lambda _: None
    os.execv = subprocess.call = lambda *arguments: cli.main(arguments[-1][3:])
    start.main(sys.argv[1:])
"""


@pytest.fixture
def start_app(tmp_path):
    """Return a function that starts the app outside the checkout, as on a desktop.

    It returns the port, the standard output, and the URLs that were requested and opened.
    """

    def run_server(entry, *options):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        process = subprocess.run(
            [sys.executable, "-c", SERVER_SCRIPT, ROOT, entry, str(port), *options],
            cwd=tmp_path,
            env={**os.environ, "DISPLAY": ":0", "HOME": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=120,
            check=True,
        )
        return port, process.stdout, json.loads(process.stdout.splitlines()[-1])

    return run_server


@pytest.mark.parametrize("entry", ["start.py", "fitscope"])
def test_entry_point_opens_browser(start_app, entry):
    port, stdout, calls = start_app(entry)
    assert calls == {"requested": [], "opened": [f"http://localhost:{port}"]}
    assert stdout.count(f"URL: http://localhost:{port}") == 1


@pytest.mark.parametrize("options", DOCUMENTED_OPTIONS)
def test_documented_options_make_no_outbound_request(start_app, options):
    port, stdout, calls = start_app("start.py", *options.split())
    assert calls == {"requested": [], "opened": [] if "headless" in options else [f"http://localhost:{port}"]}
    assert (f"Network URL: http://192.0.2.1:{port}" in stdout) == ("0.0.0.0" in options)


def test_streamlit_welcome_message_makes_outbound_request(start_app):
    [public_options] = [
        options for options in DOCUMENTED_OPTIONS if "headless" in options and "0.0.0.0" in options
    ]
    assert start_app("start.py", *public_options.split(), "--logger.hideWelcomeMessage=false")[2]["requested"]
