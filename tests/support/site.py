"""One build of the static site for all browser tests, served from a subdirectory."""

import os
import shutil
from contextlib import contextmanager
from functools import cache

import numpy as np
import pytest

from core.board.points import Points
from core.board.view import View
from core.session.persistence import link, serialization
from core.site import cli
from tests.support.file_server import serve_directory
from tests.support.lessons import create_controller, load_points

COURSE_TITLE = "第3回 $heights$ & weights"
COURSE_POINTS = [(150, 50), (160, 58), (170, 64), (180, 77), (190, 85)]


@cache
def build_test_site(base_directory):
    """Return the document root. The site is in its "my course/ml"."""
    if not shutil.which("npm") and "CI" not in os.environ:
        pytest.skip("npm is not installed")
    root, controller = base_directory / "www", create_controller("line")
    root.mkdir(exist_ok=True)
    xy, labels = np.array(COURSE_POINTS, float), np.zeros(len(COURSE_POINTS), int)
    load_points(controller, Points(xy, labels, View(140, 200, 40, 90), ("cm", "kg"), is_private=True))
    (root / f"{COURSE_TITLE}.fitscope.json").write_bytes(
        link.encode_file(serialization.serialise_state(controller.state))
    )
    assert cli.main([str(root / "my course/ml"), "--lessons", str(root)], "fitscope site") == 0
    return root


@contextmanager
def serve_site(tmp_path_factory):
    root = build_test_site(tmp_path_factory.getbasetemp())
    with serve_directory(root) as server:
        server.root, server.site_url = root, f"{server.url}/my%20course/ml"
        yield server


def write_embedding_page(server, *paths, sandbox=None):
    """Write a page with an iframe for each of `paths`, and return its URL on a different origin."""
    attributes = 'width="1200" height="700"' + (f' sandbox="{sandbox}"' if sandbox else "")
    frames = "".join(f'<iframe src="{server.site_url}/{path}" {attributes}></iframe>' for path in paths)
    (server.root / "syllabus.html").write_text(f'<meta charset="utf-8">{frames}', encoding="utf-8")
    return f"http://127.0.0.1:{server.server_port}/syllabus.html"
