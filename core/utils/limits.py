"""Size limits for images and data. A small host lowers them through environment variables."""

import math
import os

from ..errors import InputError


def get_max_megapixels() -> float:
    """Return the maximum number of pixels in one file, over all its frames, in millions."""
    return read_limit("FITSCOPE_MAX_MEGAPIXELS", 120)


def get_max_image_megabytes() -> float:
    """Return the maximum size of an image file, in millions of bytes."""
    return read_limit("FITSCOPE_MAX_IMAGE_MB", 100)


def get_max_upload_megabytes() -> float:
    """Return the maximum total size of one visitor's images, in millions of bytes."""
    return read_limit("FITSCOPE_UPLOADS_MB", 1.5 * get_max_image_megabytes())


def get_max_frames() -> float:
    """Return the maximum frame count of an animation. Even tiny frames cost time and memory."""
    return read_limit("FITSCOPE_MAX_FRAMES", 10_000)


def get_max_rows() -> int:
    """Return the maximum number of rows in a table, or of points in a lesson file, link or snapshot."""
    return int(read_limit("FITSCOPE_MAX_ROWS", 200_000))


def read_limit(name: str, default: float) -> float:
    """Return the positive number in environment variable `name`, or `default` if it is unset."""
    text = os.environ.get(name) or str(default)
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InputError("image.bad_limit", name=name, value=text)
    return value
