"""The visitor's language, and translation into it."""

from functools import cache

import streamlit as st

from core import text
from core.errors import InputError
from core.lessons.blocks import escape_markdown


def get_language() -> str:
    """Return the selected language, else the URL's `lang` parameter, else the browser's language."""
    if "language" not in st.session_state:
        requested = st.query_params.get("lang")
        st.session_state.language = requested if requested in text.LANGUAGES else _get_browser_language()
    return st.session_state.language


def _get_browser_language() -> str:
    language = (st.context.locale or "").partition("-")[0].lower()
    return language if language in text.LANGUAGES else "en"


def translate(key: str, /, **values: object) -> str:
    return text.translate(key, get_language(), **values)


def show_error(error: InputError) -> None:
    st.warning(escape_markdown(error.sentence(get_language())))


def show_switch() -> None:
    """Show one button for each language but the current one."""

    def select_language(language: str) -> None:
        st.session_state.language = language

    for code, name in text.LANGUAGE_NAMES.items():
        if code != get_language():
            st.button(name, key=f"language-{code}", on_click=select_language, args=(code,))


@cache
def get_control_translations(language: str) -> dict[str, list[tuple[str, str]]]:
    """Return (English, translation) pairs for Streamlit's own controls, for static/translation.js."""
    english, translated = (text.load_catalogue("controls", code) for code in ("en", language))
    changed = [key for key in english if english[key] != translated[key]]
    return {
        kind: [(english[key], translated[key]) for key in changed if key.startswith(kind)]
        for kind in ("phrase", "word")
    }


def write_query_parameter() -> None:
    """Keep `lang` in the URL of a page without a lesson link. Streamlit clears the query on navigation."""
    if get_language() != st.query_params.get("lang", _get_browser_language()):
        st.query_params["lang"] = get_language()
