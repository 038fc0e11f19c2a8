"""The top bar and page routing. A page's module is imported on first use."""

from functools import partial
from importlib import import_module

import streamlit as st

from core.board import files
from core.frontend import contents

from . import language, lesson_page, shell
from .language import translate
from .server.assets import STATIC

ICON = (files.STATIC_DIRECTORY / "icon.svg").read_text(encoding="utf-8")
LOGO = (STATIC / "logo.svg").read_text(encoding="utf-8")
UNLISTED_PAGES = ("home", *contents.ALIASES)  # the logo leads to the home page
STYLE = (STATIC / "streamlit.css").read_text(encoding="utf-8")


def create_page(name: str) -> st.Page:
    """Return the page `name`, for `st.navigation`, `st.page_link` or `st.switch_page`."""
    return st.Page(
        partial(_run_page, name),
        title=contents.get_title(name, language.get_language()),
        url_path=name,
        default=name == "home",
        visibility="hidden" if name in UNLISTED_PAGES else "visible",
    )


def _run_page(name: str) -> None:
    if name not in contents.LESSON_PAGES:
        import_module(f"pages.{name}").show_page()
    elif destination := lesson_page.show_page(name):
        st.switch_page(create_page(destination))


def run_app() -> None:
    sections = {"": list(UNLISTED_PAGES)} | contents.SECTIONS
    menu = {
        section and translate(f"app.{section}"): list(map(create_page, names))
        for section, names in sections.items()
    }
    selected_page = st.navigation(menu, position="top")
    st.set_page_config(
        translate("app.tab", page=selected_page.title), ICON, layout="wide", initial_sidebar_state=270
    )
    st.logo(LOGO)
    # The file uploader's labels cannot be translated, so the style sheet replaces them.
    label, error = translate("app.upload"), translate("app.upload_failed")
    css_variables = f'--fs-upload-label: "{label}"; --fs-upload-error: "{error}"'
    st.html(f"<style>{STYLE} :root {{ {css_variables} }}</style>")
    corner = st.container(key="corner")
    with corner:
        shell.mount_shell()
    selected_page.run()
    if selected_page.url_path in contents.TOOLS:  # the front end has its own footer
        st.caption(translate("app.credits"))
    with corner:  # last, or the browser would load its script before the board's
        language.show_switch()
