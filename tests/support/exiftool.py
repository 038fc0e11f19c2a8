"""ExifTool as the test oracle for metadata: it writes the inputs and reads the outputs."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

needs_exiftool = pytest.mark.skipif(
    not shutil.which("exiftool") and "CI" not in os.environ, reason="ExifTool is not installed"
)


def run_exiftool(data, *arguments):
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "image")).write_bytes(data)
        return subprocess.run(["exiftool", *arguments, path], capture_output=True, check=True).stdout


def write_tags(data, tags):
    """Return `data` with `tags` written, which maps names such as "IPTC:City" to values."""
    return run_exiftool(data, "-m", "-o", "-", *(f"-{name}={value}" for name, value in tags.items()))


def read_tags(data, *options):
    """Return all tags, including those of embedded images, by names such as "IFD0:Copyright"."""
    (tags,) = json.loads(run_exiftool(data, "-json", "-a", "-u", "-ee", "-G3:1", "--System:all", *options))
    return {name.removeprefix("Main:"): value for name, value in tags.items() if name != "SourceFile"}
