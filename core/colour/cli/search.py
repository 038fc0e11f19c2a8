"""Expansion of input arguments (files, directories and glob patterns) into image paths."""

import os
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError
from ...utils.note import Note

FORMATS_BY_SUFFIX = {
    **dict.fromkeys((".png", ".apng"), "png"),
    **dict.fromkeys((".jpg", ".jpeg", ".jfif", ".mpo"), "jpeg"),
    **dict.fromkeys((".tif", ".tiff"), "tiff"),
    **dict.fromkeys((".pbm", ".pgm", ".ppm", ".pnm"), "pnm"),
    **dict.fromkeys((".heic", ".heif"), "heic"),
    **{f".{format}": format for format in ("gif", "webp", "bmp", "avif")},
}
REDUCED_STEM_SUFFIX = "-reduced"  # added when the output is written next to its input


def get_format_by_suffix(path: str | Path) -> str | None:
    return FORMATS_BY_SUFFIX.get(Path(path).suffix.lower())


def get_file_id(path: str | Path | None) -> Hashable:
    """Return an ID that is equal for all paths to one file, or None if `path` cannot be accessed.

    This holds through links and on case-insensitive file systems.
    """
    if path is None:
        return None
    try:
        status = Path(path).stat()
    except OSError:
        return None
    # Some file systems, such as WebDAV on Windows, report inode 0 for every file.
    return status.st_dev, status.st_ino or os.path.normcase(os.path.realpath(path))


def is_directory(path: str | Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for a name that is too long)


def is_glob_pattern(argument: str) -> bool:
    """Return whether `argument` has wildcards and is not an existing path.

    Windows shells do not expand wildcards.
    """
    return bool(re.search(r"[*?[]", argument)) and not os.path.lexists(argument)


@dataclass
class ImageSearch:
    """Finds images, skipping hidden files, earlier outputs and directory symlinks (which may be cyclic)."""

    output: str | None
    failures: list[tuple[Path, InputError]] = field(default_factory=list)
    skipped: dict[Path, Note] = field(default_factory=dict)

    def find_images(self, argument: str) -> list[tuple[Path, Path]]:
        """Return each image for `argument` as (path, relative path to mirror in the output directory)."""
        path = Path(argument)
        if is_glob_pattern(argument):
            root = next((directory for directory in path.parents if is_directory(directory)), Path())
            image_paths, code = [*self._expand_pattern(root, path.relative_to(root))], "command.no_match"
        elif is_directory(path):
            root, image_paths, code = path, [*self._walk_directory(path)], "command.no_images"
        else:
            return [(path, Path(path.name))]
        if not image_paths:
            self.failures.append((path, InputError(code)))
        return [(image_path, image_path.relative_to(root)) for image_path in image_paths]

    def _expand_pattern(self, root: Path, pattern: Path) -> Iterator[Path]:
        parts = [part if part == "**" else re.sub(r"\*+", "*", part) for part in pattern.parts]
        if "**" in parts:
            for path in root.glob("/".join([*parts[: parts.index("**") + 1], "*"])):
                if is_directory(path) and not self._is_excluded(path, root):
                    self._can_enter(path)
        for path in sorted(root.glob("/".join(parts))):
            if self._is_excluded(path, root):
                continue
            if not is_directory(path):
                yield from filter(self._is_image, [path])
            elif self._can_enter(path):
                yield from self._walk_directory(path)

    def _walk_directory(self, directory: Path) -> Iterator[Path]:
        def record_error(error: OSError) -> None:
            self.failures.append(
                (Path(error.filename), InputError("image.unreadable", reason=error.strerror))
            )

        def filter_names(parent: str, names: list[str]) -> Iterator[Path]:
            paths = (Path(parent, name) for name in sorted(names))
            return (path for path in paths if not self._is_excluded(path, Path(parent)))

        for parent, directories, names in os.walk(directory, onerror=record_error):
            directories[:] = [
                path.name for path in filter_names(parent, directories) if self._can_enter(path)
            ]
            yield from filter(self._is_image, filter_names(parent, names))

    def _is_excluded(self, path: Path, root: Path) -> bool:
        if path == root:
            return False
        is_hidden = path.name[0] == "." and path.name != ".."
        is_output = self.output and is_directory(path) and get_file_id(path) == get_file_id(self.output)
        if is_hidden or (is_output and not path.is_symlink()):
            return True
        return self._is_excluded(path.parent, root)

    def _can_enter(self, directory: Path) -> bool:
        """Return False for a symlink, and record it as skipped."""
        if directory.is_symlink():
            self.skipped[directory] = Note("command.skipped_directory_symlink")
        return directory not in self.skipped

    def _is_image(self, path: Path) -> bool:
        return bool(get_format_by_suffix(path) and (self.output or REDUCED_STEM_SUFFIX not in path.stem))
