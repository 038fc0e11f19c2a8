"""Validation of pixel arrays, and conversion to the single memory layout that the kernels read."""

import reprlib
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import InputError
from .jit import inline, kernel, subroutine

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint32]  # usually packed colours: red in the low byte, then green, blue and alpha
MAX_TILE_WIDTH = 1 << 16  # wider images are processed in tiles, since scratch space takes 150 bytes a column
MAX_COLOURS = 256


def as_image(pixels: ArrayLike) -> Bytes:
    """Return `pixels` as a contiguous, read-only (H, W, 3) or (H, W, 4) array. Grey is expanded to RGB."""
    image = _as_array(pixels)
    if image.ndim == 2:
        image = image[..., None]
    if image.dtype != np.uint8 or image.ndim != 3 or not 1 <= image.shape[2] <= 4:
        raise InputError("reduce.pixels", value=describe_value(pixels))
    if not image.size:
        raise InputError("reduce.empty", value=describe_value(pixels))
    if image.shape[2] < 3:
        image = image.take([0, 0, 0, 1][: image.shape[2] + 2], axis=2)
    return as_read_only(image)


def as_images(images: Sequence[ArrayLike]) -> list[Bytes]:
    if not isinstance(images, Sequence) or not images:
        raise InputError("reduce.images", value=describe_value(images))
    return [as_image(image) for image in images]


def as_colours(colours: ArrayLike, name: str = "colours") -> Bytes:
    """Return RGB or RGBA `colours` as a uint8 array of shape (N, 4). An error calls the parameter `name`."""
    if isinstance(colours, list | tuple):  # may mix RGB and RGBA
        rows = map(_as_array, colours)
        array = _as_array(
            [np.append(r, 255) if r.shape == (3,) and r.dtype.kind in "iu" else r for r in rows]
        )
    else:
        array = _as_array(colours)
    if array.shape[:1] == (0,):
        return np.empty((0, 4), np.uint8)
    is_integer_table = array.ndim == 2 and array.shape[1] in (3, 4) and array.dtype.kind in "iu"
    if not is_integer_table or (array.dtype != np.uint8 and (array.min() < 0 or array.max() > 255)):
        raise InputError("reduce.colours", name=name, value=describe_value(colours))
    rgba = np.full((len(array), 4), 255, np.uint8)
    rgba[:, : array.shape[1]] = array
    return rgba


def deduplicate_colours(colours: Bytes) -> Bytes:
    """Return the unique rows of `colours` (N, 4) in order of appearance. Alpha 0 becomes (0, 0, 0, 0)."""
    packed = pack_colours(colours).tolist()
    unique = dict.fromkeys(rgba if rgba >> 24 else 0 for rgba in packed)
    return unpack_colours(np.fromiter(unique, np.uint32, len(unique)))


def pack_colours(colours: Bytes) -> Words:
    """Return a flat uint32 view of the contiguous RGBA `colours` (..., 4)."""
    return colours.view("<u4").reshape(-1)


def unpack_colours(packed: Words) -> Bytes:
    """Return the `packed` colours (N,) as RGBA rows (N, 4)."""
    return packed.astype("<u4").view(np.uint8).reshape(-1, 4)


def get_alpha_range(image: Bytes) -> tuple[int, int]:
    """Return the minimum and maximum alpha of `image`."""
    if image.shape[-1] == 3:
        return 255, 255
    return _scan_alpha_range(pack_colours(image))


@kernel
def _scan_alpha_range(packed: Words) -> tuple[int, int]:
    low = high = packed[0]
    for i in range(len(packed)):
        low, high = min(low, packed[i]), max(high, packed[i])
    return get_channel(low, 3), get_channel(high, 3)  # alpha is the top byte


def as_read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a contiguous, read-only view of `array`. Numba would recompile a kernel for any other layout."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _as_array(value: ArrayLike) -> NDArray[Any]:
    """Return `value` as an array. A ragged one becomes `array(None)`, which every caller rejects."""
    try:
        return np.asarray(value)
    except ValueError:
        return np.array(None)


def describe_value(value: object) -> str:
    """Return a short representation of `value` for an error message."""
    if isinstance(value, np.ndarray):
        return f"array(shape={value.shape}, dtype={value.dtype})"
    return reprlib.repr(value)


def check_dither(dither: float) -> None:
    if not isinstance(dither, Real) or not 0 <= dither <= 1:
        raise InputError("reduce.dither", value=describe_value(dither))


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError("reduce.choice", name=name, choices=", ".join(choices), value=describe_value(value))


@inline
def read_pixel(pixels: Bytes, index: int) -> Any:
    """Return row `index` of `pixels` (N, 3 or 4) as a packed colour."""
    i = np.uintp(index)  # unsigned, so that Numba does not test for a negative index
    return pack_rgba(pixels[i, 0], pixels[i, 1], pixels[i, 2], pixels[i, 3] if pixels.shape[1] == 4 else 255)


@subroutine
def read_pixels(pixels: Bytes, packed: Words) -> None:
    """Pack all `pixels` (N, 3 or 4) into `packed`. Each loop has a fixed stride, so that it is vectorised."""
    flat = pixels.flat
    if pixels.shape[1] == 3:
        for i in range(len(pixels)):
            packed[i] = pack_rgba(flat[3 * i], flat[3 * i + 1], flat[3 * i + 2], 255)
    else:
        for i in range(len(pixels)):
            packed[i] = pack_rgba(flat[4 * i], flat[4 * i + 1], flat[4 * i + 2], flat[4 * i + 3])


@inline
def pack_rgba(r: Any, g: Any, b: Any, alpha: Any) -> Any:
    return np.int64(r) | np.int64(g) << 8 | np.int64(b) << 16 | np.int64(alpha) << 24


@inline
def hash_rgba(rgba: Any) -> Any:
    """Return a 24-bit hash of `rgba`. The product is unsigned, since signed overflow is undefined in LLVM."""
    return np.int64(np.uint64(rgba) * np.uint64(0x2545F4914F6CDD1D) >> np.uint64(40))


@inline
def get_channel(rgba: Any, channel: int) -> Any:
    """Return `channel` (0 for red to 3 for alpha) of the packed colour `rgba`."""
    return np.int64(rgba) >> 8 * channel & 255
