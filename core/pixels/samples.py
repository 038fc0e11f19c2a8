"""The sample photos. core/colour/samples/CREDITS.md has their sources."""

import io
import sys
from functools import cache
from pathlib import Path

import numpy as np

from ..errors import InputError
from .image import SampledImage
from .spaces import Bytes

SAMPLES = ("coffee", "cat", "astronaut", "rocket")
SAMPLE_DIRECTORY = Path(__file__).parents[1] / "colour" / "samples"


@cache
def load_sample(name: str) -> SampledImage:
    pixels = read_pixels(name)
    return SampledImage(f"{name}.png", [pixels], pixels)


@cache
def encode_sample(name: str) -> bytes:
    """Return a sample as a true-colour PNG, which a palette can shrink. It ships as a smaller JPEG."""
    from PIL import Image

    Image.fromarray(read_pixels(name)).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def pack_pixels(pixels: Bytes) -> bytes:
    """Return a sample's asset for the static site. Differences between neighbours compress better."""
    np.savez_compressed(file := io.BytesIO(), np.diff(pixels, axis=1, prepend=np.uint8(0)))
    return file.getvalue()


def unpack_pixels(content: bytes) -> Bytes:
    return np.load(io.BytesIO(content))["arr_0"].cumsum(axis=1, dtype=np.uint8)


def read_pixels(name: str) -> Bytes:
    """Return the sample `name` as an array of shape (H, W, 3)."""
    if sys.platform == "emscripten":  # Pyodide has no JPEG decoder, so the site serves decoded pixels
        from js import readAsset  # from site/static/worker.js

        if not (content := readAsset(f"samples/{name}.bin")):
            raise InputError("colour.sample_unavailable")
        return unpack_pixels(content.to_bytes())
    from PIL import Image

    with Image.open(SAMPLE_DIRECTORY / f"{name}.jpg") as image:
        return np.asarray(image)
