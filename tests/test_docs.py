"""The manual's Python examples run, and its links resolve."""

import re
import shutil
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("core/**/*.md")])


def extract_examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def get_relative_path(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(scope="module")
def installed_package():
    """The repository, importable under the wheel's package name."""
    sys.modules["fitscope"] = package = ModuleType("fitscope")
    package.__path__ = [str(ROOT)]
    yield
    del sys.modules["fitscope"]


@pytest.mark.usefixtures("installed_package")
@pytest.mark.parametrize("page", [*filter(extract_examples, PAGES)], ids=get_relative_path)
def test_python_examples_run(page, tmp_path, monkeypatch):
    shutil.copy(ROOT / "core/colour/samples/coffee.jpg", tmp_path / "photo.jpg")
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 32, 4), np.uint8)).save(
        tmp_path / "logo.png"
    )
    months = [f"{2020 + i // 12}-{i % 12 + 1:02}-01,{100 + i + 9 * (i % 12 == 11)}" for i in range(48)]
    (tmp_path / "sales.csv").write_text("\n".join(["month,sales", *months]))
    monkeypatch.chdir(tmp_path)

    namespace = {}
    for code in extract_examples(page):
        exec(compile(code, get_relative_path(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=get_relative_path)
def test_relative_links_and_anchors_resolve(page):
    for target in re.findall(r"\]\((?!https?:)([^) ]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = target.partition("#")
        target_path = page.parent / path if path else page
        assert target_path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", target_path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
