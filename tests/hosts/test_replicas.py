"""Two replicas under a sub-path, behind nginx with the configuration in deploy/."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from websockets.sync.client import connect

from core.colour import warm_up
from core.text import translate
from tests.support.browser import ROOT, Board, Server, find_free_port
from tests.support.colour_page import CAT, download_file, expect_status, upload_image
from tests.support.images import open_image

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = pytest.mark.skipif(not NGINX and "CI" not in os.environ, reason="nginx is not installed")


def create_nginx_config(directory, port, replicas):
    """Return deploy/nginx.conf with this test's ports and `directory`, wrapped in a minimal main config."""
    site_config = (ROOT / "deploy/nginx.conf").read_text(encoding="utf-8")
    site_config = site_config.replace("listen 8080", f"listen 127.0.0.1:{port}").replace(
        "/var/log/nginx", str(directory)
    )
    for default_port, replica in zip((8501, 8502), replicas, strict=True):
        site_config = site_config.replace(f":{default_port}", f":{replica.port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temp_paths = "".join(f"{kind}_temp_path {directory}/{kind};" for kind in kinds)
    return (
        f"daemon off; pid {directory}/pid; events {{}} http {{ access_log off; {temp_paths}\n{site_config} }}"
    )


def wait_until_listening(port, nginx):
    while nginx.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail("nginx did not start")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    warm_up()
    directory = tmp_path_factory.mktemp("nginx")
    with ExitStack() as stack:
        replicas = [stack.enter_context(Server(base_path="/fitscope")) for _ in range(2)]
        port = find_free_port()
        (directory / "nginx.conf").write_text(
            create_nginx_config(directory, port, replicas), encoding="utf-8"
        )
        nginx = stack.enter_context(subprocess.Popen([NGINX, "-e", "stderr", "-c", directory / "nginx.conf"]))
        stack.callback(nginx.terminate)
        wait_until_listening(port, nginx)
        yield SimpleNamespace(url=f"http://localhost:{port}/fitscope", replicas=replicas, directory=directory)


def get_assigned_replica(site, page):
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    return next(
        replica for replica in site.replicas if cookies["fitscope_replica"].endswith(f":{replica.port}")
    )


def test_clients_on_one_address_are_balanced_across_replicas(site):
    def get_replica_cookie(seat):
        address, cookie = f"ws{site.url[4:]}/_stcore/stream", {"Cookie": f"fitscope_seat={seat}"}
        with connect(address, additional_headers=cookie, proxy=None) as websocket:
            return websocket.response.headers["Set-Cookie"]

    assignments = [get_replica_cookie(seat) for seat in range(30)]
    assert len(set(assignments)) == 2
    assert assignments == [get_replica_cookie(seat) for seat in range(30)]


def test_failover_keeps_points_and_routes_uploads_to_new_replica(site, new_page):
    board = Board(new_page(), f"{site.url}/perceptron")
    page, count = board.page, board.add_point()
    first, points = get_assigned_replica(site, page), board.get_points()

    first.stop()
    try:
        board.click(-14, -24)  # while the connection is down
        board.expect_data_attribute("points", count + 1)
        assert get_assigned_replica(site, page) is not first
        assert board.get_points()[:count] == points
        board.add_point((-16, -16))
    finally:
        first.start()

    # The first replica is running again, but has no session for this visitor.
    page.get_by_role("button", name="Clustering").click()
    page.get_by_role("menuitem", name="Colour").click()
    expect_status(page, "8 colours")
    upload_image(page, "cat.jpg", CAT)
    expect_status(page, f"{len(CAT):,}")
    assert open_image(download_file(page, "Download PNG")[1]).size == open_image(CAT).size


def test_longest_version_1_link_is_proxied_and_not_logged(site, new_page):
    link = "secret".ljust(50_000, "x")
    board = Board(new_page(), f"{site.url}/perceptron?lesson={link}")
    board.page.get_by_text(translate("share.damaged_link")).wait_for()  # so Python has read it
    logs = "".join(path.read_text(encoding="utf-8") for path in site.directory.glob("*.log"))
    assert "/fitscope/perceptron" in logs
    assert "secret" not in logs
