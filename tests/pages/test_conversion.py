"""The reducer page's uploads, cache and crops, without a browser."""

import base64
import io

import numpy as np
import pytest
from cachetools import LRUCache
from PIL import Image

from core.colour import load_image
from core.colour.load import load_picture
from core.colour.options import Options
from core.errors import InputError
from pages.reducer import crops, images
from pages.reducer.conversion import Conversion
from pages.reducer.crops import Window
from pages.reducer.images import UploadStore, load_sample
from tests.support.images import encode_image
from ui.server import upload_quota
from ui.server.visitor import CACHE, Visitor

NOISE = np.random.default_rng(0).integers(0, 256, (40, 60, 4), np.uint8)
PHOTO = load_image(load_sample("cat").data)[::3, ::3]


def encode_png(pixels):
    return encode_image(pixels, "PNG")


def decode_data_url(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBA"))


def test_image_is_decoded_once_unless_cache_is_too_small(monkeypatch):
    decode_calls = []
    monkeypatch.setattr(
        "pages.reducer.conversion.load_picture", lambda data: decode_calls.append(1) or load_picture(data)
    )
    files = {}
    for cache_bytes in (1e6, 10):
        visitor = Visitor(LRUCache(cache_bytes, CACHE.getsizeof))
        files[cache_bytes] = [Conversion(visitor, load_sample("cat"), Options(k)).get_file() for k in (2, 3)]
    assert len(decode_calls) == 1 + 2
    assert files[1e6] == files[10]


def test_upload_store_limits_file_count_and_bytes(monkeypatch):
    store, data = UploadStore(), encode_png(NOISE)
    for number in [*range(images.MAX_UPLOADS), 0]:  # a duplicate file is not stored again
        store.add_file(f"{number}.png", data)
    with pytest.raises(InputError, check=lambda error: error.code == "colour.upload_limit"):
        store.add_file("more.png", data)
    monkeypatch.setenv("FITSCOPE_UPLOADS_MB", str(1.5 * len(data) / 1e6))
    monkeypatch.setenv("FITSCOPE_ALL_UPLOADS_MB", "1000")
    (store := UploadStore()).add_file("a.png", data)
    with pytest.raises(InputError, check=lambda error: error.code == "colour.upload_limit"):
        store.add_file("b.png", data)


def test_server_upload_limit_is_released_with_store(monkeypatch):
    data = encode_png(NOISE)
    monkeypatch.setattr(upload_quota, "_byte_counts", type(upload_quota._byte_counts)())
    monkeypatch.setenv("FITSCOPE_ALL_UPLOADS_MB", str(1.5 * len(data) / 1e6))
    (first := UploadStore()).add_file("a.png", data)
    with pytest.raises(InputError, check=lambda error: error.code == "colour.server_full"):
        UploadStore().add_file("b.png", data)
    del first
    assert UploadStore().add_file("b.png", data).data == data


@pytest.mark.parametrize("step", [1, 3])
def test_crop_is_independent_of_strip_size(monkeypatch, step):
    monkeypatch.setattr(crops, "STRIP_PIXELS", 200)
    pixels = PHOTO
    conversion = Conversion(Visitor(), UploadStore().add_file("a.png", encode_png(pixels)), Options(8))
    result = conversion.get_result()
    for render_strip, full_image in (
        (crops.render_original, pixels),
        (crops.render_reduced, result.palette[result.indices[0]]),
    ):
        url = crops.render_crop(
            render_strip, Window(5, 7, 55, 47, step), pixels, conversion.get_pixel_reader()
        )
        assert np.array_equal(
            decode_data_url(url)[..., :3], Image.fromarray(full_image[7:47, 5:55]).reduce(step)
        )


def test_clamped_window_is_within_image_and_pixel_limit():
    for numbers in np.random.default_rng(0).choice([0, 1, 5000, 20_000, 2**31], (300, 5)).tolist():
        window = Window(*numbers).clamp_to(12_000, 10_000)
        assert 0 <= window.left < window.right <= 12_000
        assert 0 <= window.top < window.bottom <= 10_000
        assert window.area / window.step**2 <= crops.MAX_CROP_PIXELS
