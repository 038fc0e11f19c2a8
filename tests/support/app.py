"""Drives Streamlit's own widgets: those of the table import and the reducer."""

from playwright.sync_api import expect

from core.text import translate
from tests.support.browser import wait_until_idle

ANIMATIONS_ENDED = "document.getAnimations().every((item) => item.effect.getTiming().iterations === Infinity)"


def translate_escaped(key, **values):
    """Return a message as Markdown renders it after `escape_markdown`, which adds word joiners."""
    return translate(key, **values).replace(":", ":\u2060")


def select_option(page, label, option):
    """Select `option` once scrolling has ended, since Streamlit closes an open list on any scroll."""
    combobox = page.get_by_role("combobox", name=label)
    expect(combobox).to_be_visible()
    wait_until_idle(page)
    page.wait_for_function(ANIMATIONS_ENDED)  # an expander that is opening scrolls its content
    combobox.evaluate("box => box.scrollIntoView({block: 'center', behavior: 'instant'})")
    wait_until_idle(page)
    combobox.click()
    page.get_by_role("option", name=option, exact=True).click()
    wait_until_idle(page)


def upload_table(page, text, name="table.csv", encoding="utf-8"):
    """Upload `text` as a file to the import dialog, which must be open."""
    wait_until_idle(page)
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode(encoding)}
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(file)
