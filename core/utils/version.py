"""Fitscope's version, which is written only in pyproject.toml."""

import tomllib
from importlib import metadata
from pathlib import Path


def get_version() -> str:
    pyproject_path = Path(__file__).parents[2] / "pyproject.toml"
    if pyproject_path.exists():  # in a clone
        return str(tomllib.loads(pyproject_path.read_text(encoding="utf-8"))["project"]["version"])
    return metadata.version("fitscope")
