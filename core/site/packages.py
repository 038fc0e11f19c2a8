"""Third-party packages of the site: pinned downloads from npm and PyPI, and copies of installed ones."""

import io
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from ..errors import InputError

PYODIDE_VERSION = "314.0.8"
# Each must have a wheel for PLATFORM_OPTIONS, the platform of that Pyodide release.
WHEEL_VERSIONS = {"numpy": "2.6.0", "msgspec": "0.23.0", "contourpy": "1.4.0"}
PLATFORM_OPTIONS = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")

type Files = dict[str, bytes]  # content by relative POSIX path


def download_pyodide() -> Files:
    """Return the files of the npm package. None of its scripts is run."""
    if not (npm := shutil.which("npm")):
        raise InputError("site.no_npm")
    options = ["--ignore-scripts", "--prefer-offline", "--loglevel=error"]
    (tarball,) = _run_download("npm", [npm, "pack", *options, f"pyodide@{PYODIDE_VERSION}"])
    with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
        return {
            member.name.removeprefix("package/"): file.read()
            for member in archive
            if (file := archive.extractfile(member))
        }


def download_wheels() -> Files:
    """Return the merged contents of the wheels in `WHEEL_VERSIONS`."""
    pins = [f"{name}=={version}" for name, version in WHEEL_VERSIONS.items()]
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    command = [sys.executable, "-m", "pip", "download", *options, *PLATFORM_OPTIONS, *pins]
    wheels = _run_download("pip", command)
    return {path: content for wheel in wheels for path, content in read_zip(wheel).items()}


def read_installed_files(name: str, *patterns: str) -> Files:
    """Return the files of the installed distribution `name` that match one of the glob `patterns`."""
    paths = distribution(name).files or ()
    return {path.as_posix(): path.read_binary() for path in paths if any(map(path.full_match, patterns))}


def read_zip(content: bytes) -> Files:
    with ZipFile(io.BytesIO(content)) as archive:
        return {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}


def _run_download(program: str, command: list[str]) -> list[bytes]:
    """Run `command` in a temporary directory, and return the contents of the files that it writes there."""
    with TemporaryDirectory() as directory:
        result = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise InputError("site.download_failed", program=program, output=result.stderr.strip()[-600:])
        return [path.read_bytes() for path in sorted(Path(directory).iterdir())]
