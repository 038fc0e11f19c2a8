"""Re-encodes a JPEG, AVIF or lossy WebP in its own format, which suits a photo better than a palette."""

from dataclasses import dataclass

import numpy as np

from core.colour import load_image
from core.colour.kernels.pixels import Bytes
from core.colour.lossy import encode_lossy
from core.pixels.errors import compute_mean_squared_error

from .. import crops
from ..conversion import Conversion, ResultSummary

NO_PALETTE = np.empty((0, 3), np.uint8)


@dataclass(frozen=True)
class LossyConversion(Conversion):
    @property
    def format(self) -> str:
        return self.image.format

    def get_pixel_reader(self) -> crops.PixelReader:
        return self._decode_pixels(self.get_file_and_summary()[0]).__getitem__

    def _decode_pixels(self, data: bytes) -> Bytes:
        return self.get_or_compute(self.key, lambda: load_image(data), lambda frame: frame.nbytes)

    def _encode_file(self) -> tuple[bytes, ResultSummary]:
        data, notes = encode_lossy(self.get_picture(), self.format, self.options)
        error = compute_mean_squared_error(self.get_resized_picture().frames[0], self._decode_pixels(data))
        return data, ResultSummary(len(data), NO_PALETTE, np.empty(0), error, notes, is_exact=False)
