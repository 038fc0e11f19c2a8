"""Conversion of several images with one palette. An image that fails is excluded, and the rest proceed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from core.colour.convert import Result, convert
from core.colour.formats.writers import FORMATS
from core.colour.options import Options
from core.colour.picture import Picture
from core.colour.resize import get_downscaled_size
from core.errors import InputError
from core.utils import limits

from .images import SourceImage


def convert_images(
    images: Sequence[SourceImage], load: Callable[[SourceImage], Picture], options: Options
) -> dict[str, Result | InputError]:
    """Return each image's result or error, by image id."""
    megapixels, limit = sum(image.header.pixel_count for image in images) / 1e6, limits.get_max_megapixels()
    if megapixels > limit:
        raise InputError("tool.too_large_to_share", megapixels=megapixels, limit=limit)
    errors: dict[str, Result | InputError] = {}
    pictures = {}
    for image in images:
        try:
            size = get_downscaled_size(image.header.width, image.header.height, options)
            FORMATS[options.format].check_size(*size)
            pictures[image.id] = load(image)
        except InputError as error:
            errors[image.id] = error.copy_without_traceback()
    while pictures:
        try:
            results = convert([*pictures.values()], replace(options, share_palette=True))
            return errors | dict(zip(pictures, results, strict=True))
        except InputError as error:
            failed_index = cast(int | None, error.values.get("picture"))
            for image_id in [*pictures] if failed_index is None else [[*pictures][failed_index]]:
                errors[image_id] = error.copy_without_traceback()
                del pictures[image_id]
    return errors
