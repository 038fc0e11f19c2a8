import ast
import gzip
import json
import os
import re
import sys

import pytest

from core.session.persistence import link, serialization
from core.site import assets, builder, cli, packages, prerender
from core.site.pages import STARTUP_ARCHIVES
from core.text import translate
from tests.support.lessons import create_controller


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def site_builder(tmp_path, monkeypatch):
    """A function that builds into out/ with stub assets, and returns the app's asset directory."""
    monkeypatch.setattr(assets, "build_runtime_assets", lambda: dict.fromkeys(STARTUP_ARCHIVES, b""))
    monkeypatch.setattr(prerender, "render_previews", dict)

    def build_version(version, *arguments):
        monkeypatch.setattr(assets, "build_app_assets", lambda: {"main.js": str(version).encode()})
        assert cli.main(["out", *arguments], "") == 0
        page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
        return tmp_path / "out" / re.search(r"fitscope-assets/\w+(?=/main\.js)", page)[0]

    return build_version


def write_lesson_file(path, lesson="line"):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(link.encode_file(serialization.serialise_state(create_controller(lesson).state)))
    return str(path)


def get_error_message(capsys, *arguments):
    assert cli.main(arguments, "fitscope site") == 1
    return capsys.readouterr().err.strip()


def test_rebuild_deletes_withdrawn_course_files_and_keeps_unrelated_files(site_builder, tmp_path):
    site_builder(1, "--lessons", write_lesson_file(tmp_path / "week_1.fitscope.json"))
    assert '"title":"week 1"' in (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert len(list(tmp_path.glob("out/fitscope-lessons/*"))) == 1
    (tmp_path / "out/CNAME").write_text("unrelated")
    site_builder(1)
    assert (tmp_path / "out/CNAME").read_text() == "unrelated"
    assert not list(tmp_path.glob("out/fitscope-lessons/*"))


def test_rebuild_retains_the_assets_of_a_bounded_number_of_builds(site_builder, tmp_path):
    directories = [site_builder(version) for version in range(builder.RETAINED_BUILD_COUNT)]
    site_builder(builder.RETAINED_BUILD_COUNT - 1)  # an identical build evicts nothing
    assert [(path / "main.js").read_text() for path in directories] == [*map(str, range(len(directories)))]
    site_builder("new")
    assert [path.exists() for path in directories] == [False] + [True] * (len(directories) - 1)
    assert len(list(tmp_path.glob("out/fitscope-assets/*/wasm.bin"))) == 1


@pytest.mark.parametrize("manifest", [None, "{", "[1]"])
def test_rebuild_retains_earlier_assets_without_a_valid_manifest(site_builder, manifest):
    directory = site_builder(1)
    manifest_path = directory.parent / builder.MANIFEST_NAME
    manifest_path.unlink()
    if manifest:
        manifest_path.write_text(manifest)
    site_builder(2)
    site_builder(3)
    assert (directory / "main.js").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that allows any bytes in a name")
def test_undecodable_byte_in_course_file_name_is_replaced(site_builder, tmp_path):
    site_builder(1, "--lessons", write_lesson_file(tmp_path / os.fsdecode(b"caf\xe9.json")))
    assert '"title":"caf?"' in (tmp_path / "out/index.html").read_text(encoding="utf-8")


def test_revised_course_file_keeps_its_path(site_builder, tmp_path):
    path = write_lesson_file(tmp_path / "week.json")
    site_builder(1, "--lessons", path)
    (published,) = tmp_path.glob("out/fitscope-lessons/*")
    site_builder(1, "--lessons", write_lesson_file(tmp_path / "week.json", "kmeans"))
    assert link.decode_file(published.read_bytes()).run.lesson == "kmeans"


@pytest.mark.parametrize("name", ["out", "out/index.html", "out/kmeans", "out/linear_regression/index.html"])
def test_foreign_pages_are_not_overwritten(tmp_path, capsys, name):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("foreign")
    assert get_error_message(capsys, "out") == translate(
        "site.would_overwrite", path=path.relative_to(tmp_path)
    )
    assert path.read_text() == "foreign"


def test_invalid_course_files_are_reported_before_anything_is_written(tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.json").write_text('{"version": 2')
    duplicates = (
        write_lesson_file(tmp_path / "a/one.json"),
        write_lesson_file(tmp_path / "b/one.json", "kmeans"),
    )

    def get_message(*arguments):
        return get_error_message(capsys, "out", "--lessons", *arguments)

    assert get_message("cut.json") == f"cut.json: {translate('share.damaged_file')}"
    assert get_message("missing.json").startswith("missing.json: No such file")
    assert get_message("empty") == translate("site.no_lesson_files", path="empty")
    assert get_message(*duplicates, "--lang", "ja") == translate("site.duplicate_title", "ja", title="one")
    assert not (tmp_path / "out").exists()


def test_missing_npm_is_reported(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(packages.shutil, "which", lambda _: None)
    assert get_error_message(capsys, "out") == translate("site.no_npm")
    assert not (tmp_path / "out").exists()


def test_oversized_preview_drops_frames_and_keeps_both_ends():
    complete = prerender.render_preview("line", "en")
    reduced = prerender.render_preview("line", "en", max_bytes=len(complete) - 500)
    assert len(reduced) <= len(complete) - 500
    indices, reply = (
        json.loads(gzip.decompress(complete))["scene"]["playback_indices"],
        json.loads(gzip.decompress(reduced)),
    )
    assert (
        {indices[0], indices[-1]} < set(reply["scene"]["playback_indices"]) <= set(map(int, reply["frames"]))
    )


def test_shipped_modules_suit_the_python_version_of_pyodide():
    version = tuple(map(int, packages.PLATFORM_OPTIONS[-1].split(".")))
    modules = {path: source for path, source in assets.read_core_files().items() if path.endswith(".py")}
    assert "core/frontend/handler.py" in modules
    for path, source in modules.items():
        for node in ast.walk(ast.parse(source, path, feature_version=version)):
            # `feature_version` checks neither of these additions in Python 3.15.
            assert not getattr(node, "is_lazy", False) and getattr(node, "id", "") != "frozendict", path
