"""Each page's HTML: a shell that holds the site's configuration, and that static/main.js fills."""

import zlib
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, StrictUndefined

from .. import text
from ..board.theme import PALETTES
from ..frontend import link_preview
from ..frontend.assets import STYLESHEETS, get_module_graph
from ..frontend.contents import LESSON_PAGES, SECTIONS, get_lesson_name, get_title
from ..lessons import registry
from ..session.state import LessonState
from ..text import translate
from .assets import SITE_ASSETS, SITE_DIRECTORY
from .course import CourseFile
from .packages import Files

STARTUP_ARCHIVES = ("emscripten.bin", "wasm.bin", "stdlib.bin", "wheels.bin", "core.bin")
MESSAGE_KEYS = (
    *("app.language", "site.pages", "site.lessons", "site.licences", "site.loading", "site.load_failed"),
    *("site.awaiting_fit", "site.read_only", "site.missing_course_file"),
    *(f"app.{section}" for section in SECTIONS),
)
STARTUP_ERRORS = ("needs_javascript", "needs_same_origin", "needs_content_type", "load_failed")


def get_page_path(page: str) -> str:
    return "index.html" if page == "home" else f"{page}/index.html"


def render_pages(app_path: str, config: dict[str, Any], site_url: str = "") -> Files:
    """Return every page. `app_path` is the directory of the app's assets, relative to the site's root."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    template = environment.from_string((SITE_DIRECTORY / "page.html").read_text(encoding="utf-8"))
    context = {
        "config": config,
        "modules": get_module_graph("main.js", SITE_ASSETS),
        "stylesheets": (*STYLESHEETS, "site.css"),
        "palettes": PALETTES,
        "errors": STARTUP_ERRORS,
        "languages": text.LANGUAGES,
        "translate": translate,
    }

    def render_page(page: str) -> bytes:
        assets_url = app_path if page == "home" else f"../{app_path}"
        tags = link_preview.render_tags(
            page, "en", f"{site_url.rstrip('/')}/{app_path}" if site_url else assets_url
        )
        return template.render(
            context, title=get_title(page, "en"), assets=assets_url, preview_tags=tags
        ).encode()

    return {get_page_path(page): render_page(page) for page in LESSON_PAGES}


def create_config(runtime_path: str, assets: Files, course_files: Sequence[CourseFile]) -> dict[str, Any]:
    """Return a `SiteConfig` of static/site.d.ts."""
    return {
        "sections": [
            (section, [page for page in pages if page in LESSON_PAGES])
            for section, pages in SECTIONS.items()
            if section != "tools"
        ],
        "course_order": list(registry.LESSONS),
        "pages": {page: _describe_lesson(get_lesson_name(page)) for page in LESSON_PAGES},
        "course": [_describe_course_file(file) for file in course_files],
        "runtime_path": runtime_path,
        "startup_bytes": sum(len(assets[name]) for name in STARTUP_ARCHIVES),
        "languages": text.LANGUAGE_NAMES,
        "messages": {
            language: {key: translate(key, language, title="{title}") for key in MESSAGE_KEYS}
            | {f"{page}.title": get_title(page, language) for page in LESSON_PAGES}
            | {"app.tab": translate("app.tab", language, page="{title}")}
            for language in text.LANGUAGES
        },
    }


def _describe_lesson(name: str) -> dict[str, str]:
    group, default_state = registry.get_lesson_class(name).dataset_group.name, LessonState.get_default(name)
    return {
        "lesson": name,
        "group": group,
        "opening_run": default_state.id,
        "opening_points": default_state.point_set.id,
    }


def _describe_course_file(file: CourseFile) -> dict[str, Any]:
    fields = {name: getattr(file, name) for name in ("title", "lesson", "path", "restorable")}
    return fields | {"checksum": zlib.crc32(file.content)}
