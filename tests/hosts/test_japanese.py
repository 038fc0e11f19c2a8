"""Streamlit's own controls are translated into Japanese."""

from playwright.sync_api import expect

from core.text import translate
from tests.support.app import upload_table
from tests.support.browser import wait_until, wait_until_idle

# Texts and labels that have an English word and no Japanese.
FIND_ENGLISH_TEXTS = r"""() => {
  const skipped = "code, .katex, svg, table, [data-testid=stIconMaterial], [aria-hidden=true]";
  const strings = [];
  for (const element of document.querySelectorAll("body *")) {
    if (element.closest(skipped) || !element.checkVisibility()) continue;
    const texts = [...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data);
    const labels = ["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name) ?? "");
    strings.push(...texts, ...labels);
  }
  return [...new Set(strings.filter((text) => /[a-z]{3}/i.test(text) && !/[\u3040-\u9fff]/.test(text)))];
}"""
UNTRANSLATED_NAMES = {"English", "PNG", "SVG"} | {
    "Count",
    "Search",
    "a.csv",
    "a.csv, 1.0B",
}  # the app's and the table's


def test_streamlit_controls_follow_selected_language(open_lesson):
    board = open_lesson("polynomial", locale="ja-JP")
    page = board.page

    def assert_translated(locator):
        expect(locator).to_be_attached()
        wait_until_idle(page)
        assert set(page.evaluate(FIND_ENGLISH_TEXTS)) <= UNTRANSLATED_NAMES

    def translate_control(key, **values):
        return translate(f"controls.{key}", "ja", **values)

    expect(page.locator("html")).to_have_attribute("lang", "ja")
    page.get_by_role("button", name=translate_control("word.menu")).click()
    assert_translated(page.get_by_text(translate_control("word.dark")))
    page.keyboard.press("Escape")

    board.open_panel(translate("lesson.panel.data", "ja"))
    dialog = board.open_table_import()
    board.paste_table("Count\tSearch\n1\t2\n3\t5\n4\t4\n")
    board.expect_data_attribute("points", 3)
    header_row = dialog.get_by_role("spinbutton")
    header_row.fill("123456789")
    assert_translated(page.get_by_text(translate_control("phrase.apply")))
    header_row.press("Enter")
    assert_translated(page.get_by_text(translate_control("phrase.range", a=0, b=2**20)).first)
    header_row.fill("1")
    dialog.get_by_test_id("stDataFrame").hover()
    dialog.get_by_role("button", name=translate_control("word.columns")).click()
    assert_translated(page.get_by_test_id("stDataFrameColumnVisibilityMenu").get_by_text("Search"))
    page.keyboard.press("Escape")
    upload_table(page, "1", "a.csv")
    assert_translated(dialog.get_by_test_id("stAlert").first)
    board.close_table_import()

    page.get_by_role("button", name="English").click()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    wait_until(page, lambda: "Main menu" in page.evaluate(FIND_ENGLISH_TEXTS))
