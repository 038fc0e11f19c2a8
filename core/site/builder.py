"""The site builder. It replaces an earlier build in the output directory, and preserves other files."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..frontend.contents import LESSON_PAGES
from . import assets, course, pages, prerender
from .course import CourseFile
from .packages import Files

ASSETS_DIRECTORY = "fitscope-assets"
MANIFEST_NAME = "builds.json"  # the asset directories of each retained build, newest first
RETAINED_BUILD_COUNT = 5  # including the current one; a cached page refers to its own build's assets


def build_site(output_directory: Path, course_files: Sequence[CourseFile] = (), url: str = "") -> int:
    """Write the site to `output_directory`, and return its size in bytes.

    `url` is its public address, for link previews. Nothing is written until every file has been generated.
    """
    _check_overwrite(output_directory)
    runtime, app = assets.build_runtime_assets(), assets.build_app_assets()
    # Content-addressed, so a browser never mixes two builds, and keeps the runtime when only the app changes.
    runtime_hash, app_hash = _hash_files(runtime), _hash_files(app)
    runtime_path, app_path = f"{ASSETS_DIRECTORY}/{runtime_hash}", f"{ASSETS_DIRECTORY}/{app_hash}"
    files = {f"{runtime_path}/{name}": content for name, content in runtime.items()}
    files |= {f"{app_path}/{name}": content for name, content in (app | prerender.render_previews()).items()}
    files |= {file.path: file.content for file in course_files}
    config = pages.create_config(runtime_path, runtime | app, course_files)
    files |= pages.render_pages(app_path, config, url)  # last, so that no page is served before its assets

    if (output_directory / course.DIRECTORY).exists():
        shutil.rmtree(output_directory / course.DIRECTORY)  # a withdrawn file's data must not stay public
    for name, content in files.items():
        (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (output_directory / name).write_bytes(content)
    _prune_builds(output_directory / ASSETS_DIRECTORY, [app_hash, runtime_hash])
    return sum(map(len, files.values()))


def _hash_files(files: Files) -> str:
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(f"{name} {len(content)} ".encode() + content)
    return digest.hexdigest()[:12]


def _prune_builds(assets_directory: Path, current_build: list[str]) -> None:
    """Add `current_build` to the manifest, and delete the directories that no retained build uses."""
    manifest_path = assets_directory / MANIFEST_NAME
    existing = {path.name for path in assets_directory.iterdir() if path.is_dir()}
    try:
        builds = [[str(name) for name in build] for build in json.loads(manifest_path.read_bytes())]
    except OSError, ValueError, TypeError:
        builds = [sorted(existing - {*current_build})]  # without a manifest, treat them as one build
    earlier_builds = [build for build in builds if build and build != current_build]
    builds = [current_build, *earlier_builds][:RETAINED_BUILD_COUNT]
    manifest_path.write_text(json.dumps(builds), encoding="utf-8")
    for name in existing.difference(*builds):
        shutil.rmtree(assets_directory / name)


def _check_overwrite(output_directory: Path) -> None:
    """Raise `InputError` if a build would overwrite a file that no earlier build wrote."""
    page_paths = [output_directory / pages.get_page_path(page) for page in LESSON_PAGES]
    conflicts = [path.parent for path in page_paths if path.parent.exists() and not path.parent.is_dir()]
    marker = f"{ASSETS_DIRECTORY}/".encode()
    conflicts += [path for path in page_paths if path.exists() and marker not in path.read_bytes()]
    if (output_directory / course.DIRECTORY).exists() and not (output_directory / ASSETS_DIRECTORY).exists():
        conflicts.append(output_directory / course.DIRECTORY)
    if conflicts:
        raise InputError("site.would_overwrite", path=conflicts[0])
