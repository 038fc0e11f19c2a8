"""Static assets, and mounting one of their ES modules as a Streamlit component."""

import gzip
import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from core.board import files
from core.board.protocol import to_json
from core.frontend.assets import ASSETS, STYLESHEETS, list_assets

STATIC = Path(__file__).parent.parent / "static"
MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
    ".jpg": "image/jpeg",
}

FILES = ASSETS | list_assets(STATIC)
_content = b"".join([files.PLOTLY_VERSION.encode(), *(path.read_bytes() for path in FILES.values())])
FILES[files.PLOTLY_PATH.name] = files.PLOTLY_PATH
URL_PREFIX = "fitscope-assets"
STATIC_URL = f"{URL_PREFIX}/{hashlib.sha256(_content).hexdigest()[:12]}"


@cache
def compress_file(path: Path) -> bytes:
    """Gzip `path` once. Streamlit would recompress Plotly's 5 MB for every request, and block the others."""
    return gzip.compress(path.read_bytes(), compresslevel=4)


_component = st.components.v2.component(
    "fitscope", js=(STATIC / "loader.js").read_text(encoding="utf-8"), isolate_styles=False
)


def mount_component(
    module: str,
    key: str,
    data: Mapping[str, Any],
    has_charts: bool = True,
    **callbacks: Callable[[], object],
) -> Mapping[str, Any]:
    """Mount the default export of `module`.js. It is constructed once, and its `update` receives `data`."""
    dependencies = [*STYLESHEETS, files.PLOTLY_PATH.name] if has_charts else []
    content = to_json({"files": [f"{module}.js", *dependencies], "assets": STATIC_URL, **data})
    return _component(key=key, data=content, **callbacks)  # type: ignore[arg-type]
