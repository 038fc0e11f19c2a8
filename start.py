"""Install any missing dependencies into .venv, and then run a command.

python start.py [Streamlit's options]      the app
python start.py site DIR [options]         the static site
python start.py test [pytest's options]    the tests, including browser tests
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
PARALLEL_OPTIONS = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile")  # each worker has a browser
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def install_requirements(filename: str) -> None:
    """Install the requirements in `filename`, unless no requirements file has changed since the last time."""
    expected = b"".join(path.read_bytes() for path in sorted(ROOT.glob("requirements*.txt")))
    stamp_path = VENV / filename
    if stamp_path.exists() and stamp_path.read_bytes() == expected:
        return
    print(f"Installing {filename} into .venv. This happens once.", flush=True)
    if not Path(PYTHON).exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "-r", filename],
        cwd=ROOT,
        check=True,
    )
    stamp_path.write_bytes(expected)


def prepare_tests() -> None:
    install_requirements("requirements-dev.txt")
    if not any(map(shutil.which, BROWSERS)):
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)
    if (npm := shutil.which("npm")) and not (ROOT / "node_modules").exists():
        subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=ROOT, check=True)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("Fitscope needs Python 3.15 or newer.")
    if arguments[:1] == ["test"]:
        prepare_tests()
        command = [PYTHON, "-m", "pytest", *PARALLEL_OPTIONS, *arguments[1:]]
    elif arguments[:1] == ["site"]:
        install_requirements("requirements.txt")
        # No chdir, since DIR is relative to the user's working directory.
        return subprocess.call(
            [PYTHON, "-m", "core.site", *arguments[1:]], env=os.environ | {"PYTHONPATH": str(ROOT)}
        )
    else:
        install_requirements("requirements.txt")
        command = [PYTHON, "-m", "streamlit", "run", "app.py", *arguments]
    os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that stopping this process stops the server
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up stopped, because this command failed: {' '.join(error.cmd)}")
