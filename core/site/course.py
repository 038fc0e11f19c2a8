"""Course files: a lecturer's lesson files, which the home page lists."""

import hashlib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..session.persistence import link, serialization
from ..session.workspace import Workspace
from ..text import translate

DIRECTORY = "fitscope-lessons"


class CourseFile(NamedTuple):
    title: str
    lesson: str
    restorable: bool  # whether its points fit in the tab's snapshot, and so survive a reload
    content: bytes

    @property
    def path(self) -> str:
        """The path on the site. It hashes the title, so a cached page finds a revised file."""
        return f"{DIRECTORY}/{hashlib.sha256(self.title.encode()).hexdigest()[:16]}.json"


def read_course_files(paths: Iterable[Path], language: str) -> list[CourseFile]:
    """Read and validate `paths`. A directory expands to its .json files, sorted by name."""
    files_by_title: dict[str, CourseFile] = {}
    for path in paths:
        file_paths = sorted(path.glob("[!.]*.[jJ][sS][oO][nN]")) if path.is_dir() else [path]
        if not file_paths:
            raise InputError("site.no_lesson_files", path=path)
        for file_path in file_paths:
            file = _read_course_file(file_path, language)
            if files_by_title.setdefault(file.title, file) != file:
                raise InputError("site.duplicate_title", title=file.title)
    return list(files_by_title.values())


def _read_course_file(path: Path, language: str) -> CourseFile:
    with path.open("rb") as file:
        content = file.read(link.MAX_FILE_BYTES + 1)
    try:
        saved = link.decode_file(content)
        controller = serialization.open_saved_lesson(Workspace(), saved)
    except InputError as error:
        raise InputError("site.file_error", path=path, reason=error.sentence(language)) from error
    # An undecodable byte in a file name is a lone surrogate, which the page could not encode.
    name = path.stem.removesuffix(".fitscope").replace("_", " ").encode(errors="replace").decode()
    title = unicodedata.normalize("NFC", name).strip() or translate(f"{saved.run.lesson}.title", language)
    return CourseFile(
        title, saved.run.lesson, not controller.state.point_set.hidden_count, link.encode_file(saved)
    )
