"""The installed wheel, outside the checkout: the app, the command and the library."""

import os
import subprocess
import zipfile

import numpy as np
from PIL import Image

from tests.support.browser import Board, Server

COMPILE_TIMEOUT_MS = 600_000  # a new installation compiles every colour kernel
LIBRARY_SCRIPT = """
import sys
from fitscope.core import colour, kmeans
from fitscope.core.frontend.handler import create_preview
from fitscope.core.lessons import registry
for name in registry.LESSONS:
    assert create_preview(name, "en")["scene"], registry.get_panels(name)
assert "streamlit" not in sys.modules
print(len(colour.reduce_colours(colour.load_image("in.png"), 5).palette), kmeans.fit([0, 1, 9], 2).stop)
"""


def test_wheel_has_one_top_level_package(wheel):
    top_level_names = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in top_level_names if not name.endswith(".dist-info")} == {"fitscope"}


def test_installed_wheel_provides_command_app_and_library(scripts_directory, tmp_path, new_page):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)).save(
        tmp_path / "in.png"
    )
    run_options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}, "check": True, "text": True}

    subprocess.run(
        [scripts_directory / "fitscope", "reduce", "in.png", "-k", "4", "-o", "out.png"], **run_options
    )
    assert len(Image.open(tmp_path / "out.png").getcolors()) == 4

    with Server(program=[scripts_directory / "fitscope"], directory=tmp_path) as server:
        board = Board(new_page(), f"{server.url}/perceptron")
        board.click(-12, -20)
        board.expect_data_attribute("points", 41)
        assert (
            board.page.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(29, 31, 43)"
        )
        page = new_page()
        page.goto(f"{server.url}/colour")
        page.get_by_test_id("image-status").get_by_text("8 colours").wait_for(timeout=COMPILE_TIMEOUT_MS)
        assert Board(page).get_data_attribute("steps") > 1

    stdout = subprocess.run(
        [scripts_directory / "python", "-c", LIBRARY_SCRIPT], stdout=subprocess.PIPE, **run_options
    ).stdout
    assert stdout.split() == ["5", "converged"]
