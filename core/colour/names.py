"""Output file names that are unique, even on a case-insensitive file system."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path

MAX_STEM_BYTES = 200
WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def output_names(names: Sequence[str], format: str) -> list[str]:
    """Return a unique file name with the suffix of `format` for each of the untrusted `names`.

    The results are safe to extract from a ZIP archive.
    """
    return [path.name for path in assign_unique_paths([_sanitise_name(name) for name in names], format)]


def assign_unique_paths(paths: Sequence[Path], format: str) -> list[Path]:
    """Return `paths` with the suffix of `format`, without collisions.

    For example, a.jpg and a.png become a-jpg.png and a.png.
    """
    output_paths = [path.with_suffix(f".{format}") for path in paths]
    owner_indices: dict[str, int] = {}
    for index in sorted(range(len(paths)), key=lambda index: paths[index] != output_paths[index]):
        owner_indices.setdefault(_normalise_path(output_paths[index]), index)
    reserved_keys = set(owner_indices)
    for index, path in enumerate(paths):
        if owner_indices[_normalise_path(output_paths[index])] != index:
            old_suffix = [path.suffix[1:]] if path.suffix.lower() not in ("", f".{format}") else []
            candidates = (
                path.with_name(f"{path.stem}-{ending}.{format}") for ending in chain(old_suffix, count(2))
            )
            output_paths[index] = _find_unused_path(candidates, reserved_keys)
            reserved_keys.add(_normalise_path(output_paths[index]))
    return output_paths


def number_duplicate_paths(paths: Sequence[Path]) -> list[Path]:
    """Return `paths` with a number appended to each duplicate: a second a.png becomes a-2.png."""
    reserved_keys, seen_paths, output_paths = set(map(_normalise_path, paths)), set(), []
    for path in paths:
        candidates = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
        output_paths.append(_find_unused_path(candidates, reserved_keys) if path in seen_paths else path)
        reserved_keys.add(_normalise_path(output_paths[-1]))
        seen_paths.add(path)
    return output_paths


def _find_unused_path(candidates: Iterable[Path], reserved_keys: set[str]) -> Path:
    return next(path for path in candidates if _normalise_path(path) not in reserved_keys)


def _normalise_path(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path)).casefold()


def _sanitise_name(name: str) -> Path:
    """Return a portable base name. Lone surrogates are not printable, so they are replaced too."""
    base_name = re.split(r"[/\\]", name)[-1]
    path = Path("".join(char if char.isprintable() and char not in '<>:"|?*' else "_" for char in base_name))
    stem = path.stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore").strip(" .") or "image"
    return Path("_" * bool(WINDOWS_DEVICE_NAME.match(stem)) + stem + path.suffix[:8])
