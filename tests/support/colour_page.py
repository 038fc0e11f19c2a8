"""Drives the colour lesson's upload and download, in any host."""

from base64 import b64encode

from playwright.sync_api import expect

from core.pixels.samples import SAMPLE_DIRECTORY

CAT = (SAMPLE_DIRECTORY / "cat.jpg").read_bytes()
SEND_FILE_SCRIPT = """([type, name, content]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.fromBase64(content)], name));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  const event = type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options);
  document.querySelector("h1").dispatchEvent(event);
}"""


def upload_image(page, name, content):
    page.locator(".fs-image-input input").set_input_files({"name": name, "mimeType": "", "buffer": content})


def dispatch_file_event(page, event_type, name, content):
    """Dispatch a paste or a drag event that carries one file."""
    page.evaluate(SEND_FILE_SCRIPT, [event_type, name, b64encode(content).decode()])


def expect_status(page, text):
    expect(page.get_by_test_id("image-status")).to_contain_text(text)


def expect_image_name(page, name):
    expect(page.get_by_role("combobox", name="Example").locator("option:checked")).to_have_text(name)


def download_file(page, label):
    with page.expect_download() as download_info:
        page.get_by_role("button", name=label).click()
    return download_info.value.suggested_filename, download_info.value.path().read_bytes()


def get_swatches(page):
    """Return the RGB colours of the strip below the image."""
    script = r"items => items.map((item) => item.style.background.match(/\d+/g).slice(0, 3).map(Number))"
    return sorted(map(tuple, page.locator(".fs-swatches i").evaluate_all(script)))


def get_file_colours(image):
    return sorted(colour for _, colour in image.convert("RGB").getcolors())
