"""The site's assets, in two groups: the Python runtime, and Fitscope's own files.

Large files are gzipped here and inflated by static/compressed.js, so they are small on any server and need
no content type. Their suffix is .bin, since some servers add a Content-Encoding to .gz and others reject it.
"""

import gzip
import io
import json
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from ..board.files import PLOTLY_PATH
from ..frontend.assets import ASSETS, list_assets
from ..pixels import samples
from . import packages
from .packages import Files

SITE_DIRECTORY = Path(__file__).parent
CORE_DIRECTORY = SITE_DIRECTORY.parent
SITE_ASSETS = list_assets(SITE_DIRECTORY / "static")

UNUSED_CORE_FILES = (
    *(f"core/{package}/*" for package in ("colour", "tables", "notebook", "site")),
    *(
        "core/frontend/static/*",
        "core/frontend/vendor/*",
        "core/frontend/cards/*",
        "*.d.ts",
        "*/__pycache__/*",
    ),
)
UNUSED_WHEEL_FILES = (
    *("*/tests/*", "*.pyi", "*.pxd", "*.a", "*.h", "*/RECORD", "*.dist-info/licenses/*"),
    *("numpy/f2py/*", "numpy/fft/*", "numpy/testing/*", "*.c"),
)
UNUSED_STDLIB_FILES = (
    *(f"{name}/*" for name in ("_pyrepl", "multiprocessing", "unittest", "wsgiref", "xmlrpc")),
    *(f"{name}.py" for name in ("doctest", "pdb", "pydoc", "pickletools", "_pydatetime", "mailbox")),
    *(f"{name}.py" for name in ("ftplib", "imaplib", "smtplib", "http/cookiejar", "http/server")),
    *(f"encodings/{prefix}*" for prefix in ("cp[!4]", "iso", "koi8", "mac_")),  # zipfile needs cp437
)

# Only exports read these, so the worker fetches them before the first download.
EXPORT_CORE_FILES = ("*/static/*", "*.html")
EXPORT_STDLIB_FILES = ("xml/*",)
EXPORT_PACKAGES = ("jinja2", "markupsafe", "latex2mathml")  # MarkupSafe's C extension is optional

LICENCE_FILES = ("*.dist-info/licenses/*",)


def build_app_assets() -> Files:
    """Return the modules, stylesheets and images, plotly.js, the archives of core/, and the sample photos."""
    export_files, core_files = _partition_files(read_core_files(), EXPORT_CORE_FILES)
    return {name: path.read_bytes() for name, path in (ASSETS | SITE_ASSETS).items()} | {
        "plotly.bin": compress_asset(PLOTLY_PATH.read_bytes()),
        "core.bin": _create_archive(core_files),
        "exports.bin": _create_archive(export_files),
        **{f"samples/{name}.bin": samples.pack_pixels(samples.read_pixels(name)) for name in samples.SAMPLES},
    }


def read_core_files() -> Files:
    """Return the files of core/ that are shipped to Pyodide."""
    paths = [path for path in sorted(CORE_DIRECTORY.rglob("*")) if path.is_file()]
    files = {path.relative_to(CORE_DIRECTORY.parent).as_posix(): path.read_bytes() for path in paths}
    return _exclude_files(files, UNUSED_CORE_FILES)


def build_runtime_assets() -> Files:
    """Return Pyodide, the third-party Python packages, and their licences."""
    pyodide, wheels = packages.download_pyodide(), packages.download_wheels()
    stdlib = _exclude_files(packages.read_zip(pyodide["python_stdlib.zip"]), UNUSED_STDLIB_FILES)
    export_files, stdlib = _partition_files(stdlib, EXPORT_STDLIB_FILES)
    for name in EXPORT_PACKAGES:
        export_files |= packages.read_installed_files(
            name, f"{name}/**/*.py", f"{name}/*.txt", "*.dist-info/METADATA"
        )
    lock = json.loads(pyodide["pyodide-lock.json"]) | {"packages": {}}  # Pyodide's packages are on its CDN
    return {
        "pyodide.js": pyodide["pyodide.mjs"],
        "pyodide-lock.json": json.dumps(lock).encode(),
        "emscripten.bin": compress_asset(pyodide["pyodide.asm.mjs"]),
        "wasm.bin": compress_asset(pyodide["pyodide.asm.wasm"]),
        "stdlib.bin": _create_archive(stdlib),
        "wheels.bin": _create_archive(_exclude_files(wheels, UNUSED_WHEEL_FILES)),
        "export-packages.bin": _create_archive(export_files),
        "licences.txt": _join_licences(wheels),
    }


def compress_asset(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=7, mtime=0)


def _join_licences(wheels: Files) -> bytes:
    """Return every licence text under a heading. The vendored modules have theirs in their first comment."""
    # Pyodide's npm package has no licence file, so licences/ holds the texts for all that it contains.
    texts = {path.stem: path.read_bytes() for path in sorted((SITE_DIRECTORY / "licences").iterdir())}
    source_notice = f"Source code: https://github.com/pyodide/pyodide, version {packages.PYODIDE_VERSION}\n\n"
    texts["pyodide"] = source_notice.encode() + texts["pyodide"]
    texts |= _partition_files(wheels, LICENCE_FILES)[0]
    for name in ("plotly", *EXPORT_PACKAGES):
        licence_files = packages.read_installed_files(name, "*.dist-info/licenses/**")
        texts |= licence_files or packages.read_installed_files(name, "*.dist-info/METADATA")
    sections = (f"===== {name} =====\n\n{text.decode(errors='replace')}" for name, text in texts.items())
    return "\n\n".join(sections).encode("utf-8-sig")  # servers send .txt with no charset


def _partition_files(files: Files, patterns: Iterable[str]) -> tuple[Files, Files]:
    """Return the `files` whose path matches one of `patterns`, and the others."""
    matching = {path: files[path] for path in files if any(fnmatch(path, pattern) for pattern in patterns)}
    return matching, {path: content for path, content in files.items() if path not in matching}


def _exclude_files(files: Files, patterns: Iterable[str]) -> Files:
    return _partition_files(files, patterns)[1]


def _create_archive(files: Files) -> bytes:
    """Return a gzipped, uncompressed ZIP. It is smaller than a deflated one, and the browser inflates it."""
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in files.items():
            archive.writestr(ZipInfo(path), content)
    return compress_asset(buffer.getvalue())
