"""The quantisers to compare. Each is timed from pixels in its own format to a palette and indices."""

import io
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import imagequant
import numpy as np
from PIL import Image
from sklearn.cluster import KMeans

from core.colour import reduce_colours
from core.colour.kernels.pixels import Bytes

# The call to time, and a function that converts its result to pixels.
TimedCall = tuple[Callable[[], Any], Callable[[Any], Bytes]]


@dataclass(frozen=True)
class Peer:
    name: str
    prepare: Callable[[Bytes, int, bool], TimedCall]  # pixels, k, dithering
    is_slow: bool = False
    supports_alpha: bool = True
    supports_dither: bool = False
    max_colours: int = 256


def prepare_fitscope(pixels: Bytes, k: int, dither: bool) -> TimedCall:
    return lambda: reduce_colours(pixels, k, float(dither)), lambda result: result.palette[result.indices]


def prepare_libimagequant(pixels: Bytes, k: int, dither: bool) -> TimedCall:
    height, width, channels = pixels.shape
    raw = Image.fromarray(pixels).convert("RGBA").tobytes()

    def to_pixels(result: tuple[bytes, list[int]]) -> Bytes:
        palette = np.array(result[1], np.uint8).reshape(-1, 4)[:, :channels]
        return palette[np.frombuffer(result[0], np.uint8).reshape(height, width)]

    return lambda: imagequant.quantize_raw_rgba_bytes(raw, width, height, float(dither), k), to_pixels


def prepare_scikit_learn(pixels: Bytes, k: int, dither: bool) -> TimedCall:
    points = pixels.reshape(-1, 3).astype(np.float32)

    def to_pixels(model: KMeans) -> Bytes:
        return np.rint(model.cluster_centers_).astype(np.uint8)[model.labels_].reshape(pixels.shape)

    return lambda: KMeans(min(k, len(points)), random_state=0).fit(points), to_pixels


def prepare_pillow(method: Image.Quantize, pixels: Bytes, k: int, dither: bool) -> TimedCall:
    image = Image.fromarray(pixels)
    return lambda: image.quantize(k, method), lambda result: np.asarray(result.convert(image.mode))


def prepare_pngquant(pixels: Bytes, k: int, dither: bool) -> TimedCall:
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    command = ["pngquant", "--floyd" if dither else "--nofs", str(k), "-"]
    return (
        lambda: subprocess.run(command, input=file.getvalue(), capture_output=True, check=True).stdout,
        lambda png: np.asarray(Image.open(io.BytesIO(png)).convert(image.mode)),
    )


PEERS = {
    "libimagequant": Peer("libimagequant", prepare_libimagequant, supports_dither=True),
    "sklearn": Peer("scikit-learn", prepare_scikit_learn, is_slow=True, supports_alpha=False, max_colours=64),
    "median-cut": Peer(
        "Pillow median cut",
        partial(prepare_pillow, Image.Quantize.MEDIANCUT),
        is_slow=True,
        supports_alpha=False,
    ),
    "octree": Peer("Pillow octree", partial(prepare_pillow, Image.Quantize.FASTOCTREE)),
    "pngquant": Peer("pngquant program", prepare_pngquant, is_slow=True, supports_dither=True),
}
