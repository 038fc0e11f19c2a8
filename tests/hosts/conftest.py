import subprocess
import sys
import sysconfig
import venv

import pytest

from core.colour import warm_up
from tests.support.browser import ROOT, Board, Server


@pytest.fixture(scope="session")
def server():
    with Server() as server:
        yield server


@pytest.fixture(scope="session")
def compiled_kernels():
    """Compile the colour kernels first. In a fresh clone that can exceed the page load timeout."""
    warm_up()


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", directory, ROOT], check=True
    )
    return next(directory.glob("*.whl"))


@pytest.fixture(scope="session")
def scripts_directory(wheel, tmp_path_factory):
    """The scripts directory of a new environment with the wheel. It reuses this one's dependencies."""
    directory = tmp_path_factory.mktemp("environment")
    venv.create(directory, with_pip=True)
    paths = sysconfig.get_paths("venv", vars={"base": directory, "platbase": directory})
    install_command = [
        f"{paths['scripts']}/python",
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        wheel,
    ]
    subprocess.run(install_command, check=True)
    (directory / paths["purelib"] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return directory / paths["scripts"]


@pytest.fixture
def open_lesson(server, new_page):
    """Return a function that opens a page of the app and returns its `Board`."""
    return lambda path, **options: Board(new_page(**options), f"{server.url}/{path}")
