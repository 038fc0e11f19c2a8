"""The "Take away" panel offers each file that a lesson supports, and builds none until it is requested."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.board.protocol import to_json
from core.errors import InputError
from core.exports import panel, script, worksheet
from core.lessons.blocks import Aside, Columns, Download, RenderJob
from core.text import LANGUAGES, translate
from tests.support.lessons import LESSONS, create_controller, get_points, load_points
from tests.support.minimal_lesson import register_minimal_lesson

ROOT = Path(__file__).parents[3]


def get_downloads(controller, language="en"):
    blocks = panel.get_blocks(controller.get_lesson(language, finish=False))
    (columns,) = (block for block in blocks if isinstance(block, Columns))
    return [block for column in columns.columns for block in column if isinstance(block, Download)]


def create_resized_controller(point_count, **changes):
    controller = create_controller("line")
    xy = np.random.default_rng(0).random((point_count, 2))
    load_points(
        controller, replace(get_points(controller), xy=xy, label=np.zeros(point_count, int), **changes)
    )
    return controller


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LESSONS)
def test_file_names_and_labels_are_unique(name, language):
    downloads = get_downloads(create_controller(name), language)
    assert len({file.file_name for file in downloads}) == len({file.label for file in downloads})
    assert len({file.label for file in downloads}) == len(downloads) >= 2


def test_each_download_builds_its_own_file():
    controller = create_controller("kmeans")
    files = {
        file.file_name.removeprefix("kmeans"): file.create_content() for file in get_downloads(controller)
    }
    assert files[".html"].startswith("<!doctype html>")
    assert files[".gif"].format == "gif"
    point_count = len(controller.state.point_set)
    sample_notice = translate("export.sheet.sampled", count=point_count, shown=worksheet.SAMPLE_SIZE)
    for name, key in (("worksheet", "title"), ("answers", "key")):
        title = translate(f"export.sheet.{key}", title=translate("kmeans.title"))
        for variant in ("", "_all_points"):
            html = files[f"_{name}{variant}.html"].data["html"]
            assert f"<h1>{title}</h1>" in html
            assert (sample_notice in html) == (not variant)
    for job in (file for file in files.values() if isinstance(file, RenderJob)):
        assert job.format in ("gif", "html") and b'"timeline"' in to_json(job)


@pytest.mark.parametrize(
    ("point_count", "has_all_points", "script_suffix"),
    [
        (worksheet.SAMPLE_SIZE, False, "py"),
        (worksheet.SAMPLE_SIZE + 1, True, "py"),
        (worksheet.MAX_PRINTED_POINTS + 1, False, "py"),
        (script.MAX_INLINE_POINTS + 1, False, "zip"),
    ],
)
def test_downloads_depend_on_point_count(point_count, has_all_points, script_suffix):
    names = [file.file_name for file in get_downloads(create_resized_controller(point_count))]
    assert ("line_worksheet_all_points.html" in names) == has_all_points
    assert names[-1] == f"line_fit.{script_suffix}"


@pytest.mark.parametrize("private", [False, True])
def test_only_private_points_get_a_notice(private):
    blocks = panel.get_blocks(create_resized_controller(10, is_private=private).get_lesson("en"))
    assert (Aside(translate("export.private", "en")) in list(blocks)) == private


def test_slides_column_ends_with_its_downloads():
    (columns,) = panel.get_blocks(create_controller("line").get_lesson("en"))
    _title, _description, *blocks = columns.columns[0]
    assert [type(block) for block in blocks] == [Download, Download]


def test_lesson_without_capabilities_exports_only_html_and_gif():
    with register_minimal_lesson() as name:
        controller = create_controller(name)
        (columns,) = panel.get_blocks(controller.get_lesson("en"))
        files = {file.file_name: file.create_content() for file in get_downloads(controller)}
    assert len(columns.columns) == 1
    assert list(files) == ["minimal.html", "minimal.gif"]
    assert "<h1>Minimal</h1>" in files["minimal.html"]
    assert len(files["minimal.gif"].data["durations"]) == 5


def test_lesson_without_fit_raises_input_error():
    with pytest.raises(InputError) as error:
        get_downloads(create_resized_controller(0))
    assert error.value.code == "fit.no_points"


def test_panel_opens_without_lazily_fetched_libraries():
    code = """
import sys
sys.modules |= dict.fromkeys(["jinja2", "latex2mathml", "core.board.files", "PIL", "numba", "pandas"])
from core.exports.panel import get_blocks
from core.session.workspace import Workspace
assert list(get_blocks(Workspace().get_controller("kmeans").get_lesson("en")))
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
