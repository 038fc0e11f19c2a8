"""Run the browser's part of an export without a download button. `page` is a page of a `FrontendServer`."""

import base64
import io
from urllib.request import urlopen

from PIL import Image

from core.board.protocol import to_json

RENDER_FRAMES = """async (json) => {
  const { renderExportFrames } = await import(`${location.origin}/assets/export-frames.js`);
  return Array.fromAsync(renderExportFrames(...JSON.parse(json)), ({ canvas }) => canvas.toDataURL());
}"""
RENDER_EXPORT = """async (json) => {
  const { renderExport } = await import("/assets/render-export.js");
  return (await (await renderExport(...JSON.parse(json))).bytes()).toBase64();
}"""


def decode_image(data_url):
    return Image.open(io.BytesIO(urlopen(data_url).read())).convert("RGB")


def render_frames(page, figure, palette):
    """Return an RGB image for each entry of the figure's timeline."""
    return [decode_image(url) for url in page.evaluate(RENDER_FRAMES, to_json([figure, palette]).decode())]


def render_export(page, job, palette):
    """Return the bytes of the file that `job` renders."""
    return base64.b64decode(page.evaluate(RENDER_EXPORT, to_json([job, palette]).decode()))
