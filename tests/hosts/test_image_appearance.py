"""Chromium renders a converted image like its original."""

import struct
from base64 import b64encode

import numpy as np
import pytest

from core.colour import Options, convert, load_picture, smaller_file
from tests.support.containers import P3_PROFILE, TWO_REDS, make_png
from tests.support.file_server import serve_directory
from tests.support.images import PHOTO, encode_image, make_private_exif

# A Display P3 canvas shows colours that sRGB would clip.
READ_PIXELS = """async (data) => {
  const image = Object.assign(new Image(), { src: `data:image/png;base64,${data}` });
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = new OffscreenCanvas(width, height).getContext("2d", { colorSpace: "display-p3" });
  context.drawImage(image, 0, 0);
  return [height, width, new Uint8Array(context.getImageData(0, 0, width, height).data).toHex()];
}"""
COUNT_REPETITIONS = """async (data) => {
  const decoder = new ImageDecoder({ type: "image/avif", data: Uint8Array.fromBase64(data) });
  await decoder.tracks.ready;
  return decoder.tracks.selectedTrack.repetitionCount;
}"""
ADOBE_RGB = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)
P3_AVIF = encode_image(TWO_REDS, "AVIF", quality=95).replace(b"colrnclx\0\1", b"colrnclx\0\x0c")
FILES = {
    "p3 profile": encode_image(TWO_REDS, "PNG", icc_profile=P3_PROFILE),
    "p3 code points": make_png(TWO_REDS, (b"cICP", b"\x0c\x0d\0\1")),
    "p3 webp": encode_image(TWO_REDS, "WEBP", lossless=True, icc_profile=P3_PROFILE),
    "p3 jpeg": encode_image(TWO_REDS, "JPEG", quality=98, icc_profile=P3_PROFILE),
    "p3 avif": P3_AVIF,
    "gamma": make_png(PHOTO, (b"gAMA", (62_500).to_bytes(4))),
    "chromaticities": make_png(PHOTO, (b"gAMA", (45_455).to_bytes(4)), (b"cHRM", ADOBE_RGB)),
    **{
        f"rotated {format}": encode_image(PHOTO, format, lossless=True, quality=98, exif=make_private_exif(6))
        for format in ("WEBP", "PNG", "JPEG")
    },
}


@pytest.fixture
def page(new_page, tmp_path):
    (tmp_path / "index.html").write_text("")
    with serve_directory(tmp_path) as server:  # ImageDecoder needs a secure context
        page = new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        yield page


def assert_same_appearance(page, original, result):
    """Compare the means of 8 × 8 blocks, which dithering and lossy compression barely change."""
    blocks = []
    for data in (original, result):
        height, width, samples = page.evaluate(READ_PIXELS, b64encode(data).decode())
        pixels = np.frombuffer(bytes.fromhex(samples), np.uint8)
        blocks.append(pixels.reshape(height // 8, 8, width // 8, 8, 4)[..., :3].mean(axis=(1, 3)))
    assert blocks[0].shape == blocks[1].shape
    assert np.abs(blocks[0] - blocks[1]).mean() < 1


@pytest.mark.parametrize("name", FILES)
def test_reencoding_preserves_appearance(page, name):
    result = smaller_file(FILES[name], Options(max_bytes=len(FILES[name]) * 2 // 3))
    assert not result.kept
    assert_same_appearance(page, FILES[name], result.data)


@pytest.mark.parametrize(
    ("name", "format"),
    [("p3 code points", "webp"), ("p3 avif", "png"), ("gamma", "gif"), ("chromaticities", "webp")],
)
def test_format_conversion_preserves_appearance(page, name, format):
    (result,) = convert([load_picture(FILES[name])], Options(256, format=format))
    assert_same_appearance(page, FILES[name], result.data)


def test_avif_repetition_count_is_preserved(page):
    looping = encode_image(PHOTO, "AVIF", save_all=True, append_images=[PHOTO.rotate(9)], duration=50)
    play_once = looping.replace(b"elst\1\0\0\1", b"elst\1\0\0\0")
    results = [smaller_file(data, Options(max_width=100)).data for data in (looping, play_once)]
    assert [page.evaluate(COUNT_REPETITIONS, b64encode(data).decode()) for data in results] == [np.inf, 0]
