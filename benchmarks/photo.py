"""A sample photo enlarged to 12 megapixels."""

import io

import numpy as np
from PIL import Image

from core.colour import load_image
from pages.reducer.images import load_sample


def create_photo() -> bytes:
    """Return a JPEG with sensor-like noise, so that it has as many colours as a real photo."""
    large = np.asarray(Image.fromarray(load_image(load_sample("coffee").data)).resize((4240, 2830)))
    noise = np.random.default_rng(0).integers(-6, 7, large.shape, np.int16)
    file = io.BytesIO()
    Image.fromarray((large + noise).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=90)
    return file.getvalue()
