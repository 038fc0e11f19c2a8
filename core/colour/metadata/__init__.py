"""Removal of locations, device details and file paths from image metadata.

policy.py defines what is kept. Each container format has a module with a `filter_file`, which either rewrites
a file around its compressed pixels or collects its metadata for a newly encoded file.
"""

from collections.abc import Callable

from . import gif, heif, jpeg, netpbm, png, tiff, webp
from .context import FilterContext
from .policy import Category

_FILTERS: dict[str, Callable[[bytes, FilterContext], bytes]] = {
    "jpeg": jpeg.filter_file,
    "png": png.filter_file,
    "gif": gif.filter_file,
    "webp": webp.filter_file,
    "tiff": tiff.filter_file,
    "avif": heif.filter_file,
    "heic": heif.filter_file,
    "pnm": netpbm.filter_file,
}


def filter_metadata(data: bytes, format: str, kept: Category) -> tuple[bytes, FilterContext]:
    """Return the file `data` with only the `kept` categories of metadata, and the context of that pass.

    Without `Category.ENCODING` in `kept`, only the context is meaningful.
    """
    context = FilterContext(kept)
    if format not in _FILTERS or Category.PRIVATE | Category.ENCODING in kept:
        return data, context
    return _FILTERS[format](data, context), context
