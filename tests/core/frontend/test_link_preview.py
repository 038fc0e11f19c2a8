from lxml import html
from PIL import Image

from core.frontend import contents, link_preview
from core.frontend.assets import ASSETS
from core.text import translate


def read_tags(*arguments):
    elements = html.document_fromstring(link_preview.render_tags(*arguments)).iter("meta")
    return {element.get("property") or element.get("name"): element.get("content") for element in elements}


def test_each_page_has_title_and_description():
    for page in contents.PAGES:
        tags = read_tags(page, "ja", "assets")
        assert tags["og:title"].endswith("Fitscope") and tags["description"] == tags["og:description"] != ""
    assert read_tags("linear_regression", "en", "")["description"] == translate("line.summary")


def test_url_stays_text():
    url = 'https://example.org/"><script>'
    assert read_tags("home", "en", url)["og:image"] == f"{url}/{link_preview.IMAGE_NAME}"


def test_image_has_size_of_large_card():
    assert Image.open(ASSETS[link_preview.IMAGE_NAME]).size == (1200, 630)
