"""The base class of notebook boards: an anywidget that transports their assets and messages."""

import gzip
import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ..board import files
from ..board.modules import split_at_imports
from ..board.protocol import to_json
from ..frontend.assets import ASSETS, STYLESHEETS, list_assets
from ..text import translate

MAX_VIEWS = 8  # a closed page sends no notification, so old views are evicted
SOURCES = {
    name: path.read_text(encoding="utf-8")
    for name, path in (ASSETS | list_assets(Path(__file__).parent / "static")).items()
    if name.endswith((".js", ".css"))
}
VERSION = hashlib.sha256(json.dumps([files.PLOTLY_VERSION, SOURCES]).encode()).hexdigest()[:12]


@cache
def pack_scripts() -> bytes:
    """Return the gzipped scripts, which a page requests once.

    As a trait, Plotly's 5 MB would be sent and saved with every board.
    """
    modules = {name: split_at_imports(source) for name, source in SOURCES.items() if name.endswith(".js")}
    scripts = {"modules": modules, "plotly": files.PLOTLY_PATH.read_text(encoding="utf-8")}
    return gzip.compress(to_json(scripts), compresslevel=4)


class Widget(anywidget.AnyWidget):
    """A widget can be displayed several times, and each view has its own state in Python."""

    _esm = SOURCES["loader.js"]
    _css = "\n".join(SOURCES[name] for name in (*STYLESHEETS, "notebook.css"))
    _config = traitlets.Dict().tag(sync=True)

    def __init__(self, language: str, lesson: str = "") -> None:
        """Create the widget. Without a `lesson`, its view is a plain board."""
        messages = {name: translate(f"notebook.{name}", language) for name in ("waiting", "stopped")}
        super().__init__(_config={"lesson": lesson, "version": VERSION, "language": language, **messages})
        self._views: dict[str, Any] = {}
        self.on_msg(lambda _, message, __: self._handle_message(message))

    def _create_view(self) -> Any:
        raise NotImplementedError

    def _handle_request(self, view_id: str, request: dict[str, Any]) -> bytes:
        raise NotImplementedError

    def _handle_message(self, message: dict[str, Any]) -> None:
        view_id = str(message.get("view"))
        if "request" not in message:
            self.send({"kind": "scripts"}, [pack_scripts()])
            return
        self._views[view_id] = self._views.pop(view_id, None) or self._create_view()
        for oldest in list(self._views)[:-MAX_VIEWS]:
            del self._views[oldest]
        self.send({"view": view_id, "kind": "reply"}, [self._handle_request(view_id, message["request"])])
