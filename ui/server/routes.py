"""HTTP routes: static assets, the front end's POST endpoint, and each page's initial HTML."""

import json
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from urllib.parse import urljoin

import streamlit as st
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from core import text
from core.board.files import PLOTLY_PATH
from core.frontend import contents, link_preview
from core.frontend.assets import STYLESHEETS, get_module_graph
from core.lessons import registry

from . import rpc, warm_up
from .assets import FILES, MEDIA_TYPES, STATIC_URL, URL_PREFIX, compress_file

STREAMLIT_STATIC = Path(st.__file__).parent / "static"
PRELOADED_ELEMENTS = ("BidiComponent", "Html", "ButtonGroup")  # every page needs their scripts


def create_routes() -> list[Route]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    pages = [Route(f"{base}/{name}", partial(_serve_page, name)) for name in contents.PAGES]
    pages.append(Route(f"{base}/", partial(_serve_page, "home")))
    api = Route(f"{base}/{rpc.PATH}", rpc.handle_post, methods=["POST"])
    return [Route(f"{base}/{URL_PREFIX}/{{version}}/{{name:path}}", _serve_asset), api, *pages]


async def _serve_page(name: str, request: Request) -> Response:
    warm_up.postpone_warm_up()
    import_task = BackgroundTask(_import_page, name)  # while the browser is loading Streamlit
    language = request.query_params.get("lang", "")
    tags = link_preview.render_tags(
        name, language if language in text.LANGUAGES else "en", urljoin(str(request.url), STATIC_URL)
    )
    html = _render_index_html().replace("</head>", f"{tags}</head>", 1)
    return HTMLResponse(html, headers={"Cache-Control": "no-cache"}, background=import_task)


def _import_page(name: str) -> None:
    if name in contents.LESSON_PAGES:
        registry.get_lesson_class(contents.get_lesson_name(name))
    else:
        import_module(f"pages.{name}")


@cache
def _render_index_html() -> str:
    """Return Streamlit's index.html, patched to find the server from a deep link and to preload scripts."""
    scripts = [
        f"static/js/{path.name}"
        for name in PRELOADED_ELEMENTS
        for path in STREAMLIT_STATIC.glob(f"static/js/{name}.*.js")
    ]
    modules = [*get_module_graph("shell.js", FILES), *get_module_graph("lesson-host.js", FILES)]
    assets = [*STYLESHEETS, PLOTLY_PATH.name, *dict.fromkeys(modules)]
    head = f"""<head>
<script>window.__streamlit = {{ BACKEND_BASE_URL: new URL(".", location).href }}</script>
<script type="module">
import {{ preloadAssets }} from "./{STATIC_URL}/assets.js";
preloadAssets({json.dumps(scripts)}, {json.dumps(assets)});
</script>"""
    return (STREAMLIT_STATIC / "index.html").read_text(encoding="utf-8").replace("<head>", head, 1)


def _serve_asset(request: Request) -> Response:
    path = FILES.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    # The URL contains a hash of the content, so browsers may cache it indefinitely.
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(path.read_bytes(), media_type=MEDIA_TYPES[path.suffix], headers=headers)
    return Response(
        compress_file(path),
        media_type=MEDIA_TYPES[path.suffix],
        headers=headers | {"Content-Encoding": "gzip"},
    )
