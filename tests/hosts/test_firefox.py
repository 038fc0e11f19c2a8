"""The app and the static site in Firefox, whose history and frames differ from Chromium's."""

import os

import pytest

from core.session.persistence import serialization
from tests.support.browser import Server
from tests.support.firefox import EXECUTABLE, launch_firefox
from tests.support.lessons import create_controller
from tests.support.site import COURSE_POINTS, COURSE_TITLE, serve_site, write_embedding_page

pytestmark = pytest.mark.skipif(not EXECUTABLE and "CI" not in os.environ, reason="Firefox is not installed")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with launch_firefox(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


def test_app_state_survives_reload_navigation_and_restart(firefox):
    with Server() as server:
        firefox.open_url(f"{server.url}/perceptron?lang=en")
        firefox.wait_for_board(points=40)
        firefox.click(".fs-stage", 0.3, 0.8)
        firefox.wait_for_board(points=41)
        firefox.click("[data-action=first]")
        firefox.wait_for_board(step=0)
        firefox.reload()
        firefox.wait_for_board(points=41, step=0)

        firefox.open_url(f"{server.url}/kmeans")
        firefox.wait_until("location.hash")
        firefox.go_back()
        firefox.wait_for_board(points=41)
        server.stop()
        firefox.click(".fs-stage", 0.25, 0.7)
        server.start()
        firefox.wait_for_board(points=42)
        for point_count in (41, 40):
            firefox.click("[data-action=undo]")
            firefox.wait_for_board(points=point_count)


def test_site_iframes_keep_separate_state_after_parent_reload(firefox, tmp_path_factory):
    controller = create_controller("line")
    controller.set_setting("size", 10)
    paths = (
        f"line/?open={COURSE_TITLE.replace('&', '%26')}",
        f"line/#lesson={serialization.create_links(controller.state)['address']}",
    )
    with serve_site(tmp_path_factory) as site:
        firefox.open_url(write_embedding_page(site, *paths))
        first, second = firefox.get_frames()
        firefox.wait_for_board(first, points=len(COURSE_POINTS))
        firefox.wait_for_board(second, points=10)
        firefox.click(".fs-stage", 0.7, 0.7, first)
        firefox.wait_for_board(first, points=len(COURSE_POINTS) + 1)
        firefox.reload()
        for frame, point_count in zip(firefox.get_frames(), (len(COURSE_POINTS) + 1, 10), strict=True):
            firefox.wait_for_board(frame, points=point_count)
