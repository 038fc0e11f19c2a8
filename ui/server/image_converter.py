"""The app's converter for the colour lesson: the full reducer, run in the shared job queues.

core.colour is imported inside the jobs, since every lesson has a converter and that import is slow.
"""

from collections.abc import Callable, Hashable
from pathlib import PurePath
from typing import TYPE_CHECKING

from core.errors import InputError
from core.pixels import samples
from core.pixels.converter import FileSummary, ImageConverter, JobPending, PaletteMapping, Upload
from core.pixels.image import SampledImage
from core.pixels.spaces import Bytes
from core.utils import limits

from . import upload_quota, warm_up
from .visitor import Visitor

if TYPE_CHECKING:
    from core.colour import Picture

TIMEOUT_SECONDS = 0.02  # how long a request waits for a job; other visitors' fits wait as long


class QueuedConverter(ImageConverter):
    has_reducer = True
    max_browser_pixels = None

    def __init__(self, visitor: Visitor) -> None:
        super().__init__()
        self.visitor = visitor

    def admit_upload(self, upload: Upload) -> None:
        if upload.length > (megabytes := limits.get_max_image_megabytes()) * 1e6:
            raise InputError("image.too_many_bytes", limit=megabytes)
        upload_quota.reserve_bytes(upload, upload.length)

    def decode_upload(self, upload: Upload) -> SampledImage:
        content = bytes(upload.content)

        def count_pixels() -> int:
            from core.colour import read_header

            return read_header(content).pixel_count

        def decode_file() -> SampledImage:
            picture = _load_picture(content)
            image = SampledImage(upload.name, picture.frames, content, len(content))
            self._get_picture(image, lambda: picture)
            return image

        pixel_count = self._await_job("header", upload.id, count_pixels, 0)
        image = self._await_job("decode", upload.id, decode_file, pixel_count)
        self.visitor.remove_job("decode")  # or its result would outlive the history's
        upload_quota.transfer_bytes(upload, image)
        return image

    def map_preview(self, image: SampledImage, mapping: PaletteMapping) -> Bytes:
        if not mapping.dither:
            return super().map_preview(image, mapping)
        warm_up.load_kernels()
        from core.colour import remap

        colours, space, dither, pattern = mapping
        return remap(image.preview, colours, dither, pattern=pattern, space=space)

    def create_file(self, image: SampledImage, mapping: PaletteMapping) -> bytes:
        if cached := self.visitor.get_cached(image.id, mapping):
            return cached[0]
        content, _ = self._await_job(
            "download", (image.id, mapping), lambda: self._convert_image(image, mapping), image.pixel_count
        )
        self.visitor.remove_job("download")  # only the cache may retain a file
        return content

    def summarise_file(
        self,
        slot: Hashable,
        key: Hashable,
        image: SampledImage,
        get_mapping: Callable[[], PaletteMapping],
        timeout: float = 0,
    ) -> FileSummary:
        def measure_file() -> FileSummary:
            return self._convert_image(image, get_mapping())[1]

        return self._await_job(("lesson", slot), (image.id, key), measure_file, image.pixel_count, timeout)

    def _await_job[T](
        self,
        slot: Hashable,
        key: Hashable,
        function: Callable[[], T],
        pixel_count: int,
        timeout: float = TIMEOUT_SECONDS,
    ) -> T:
        job = self.visitor.submit_job(slot, key, function, pixel_count)
        if not job.is_done(timeout) or job.is_cancelled:
            raise JobPending(job.queue_position)
        return job.get_result()

    def _get_picture(self, image: SampledImage, load: Callable[[], Picture]) -> Picture:
        return self.visitor.get_or_compute(
            image.id, "picture", load, lambda picture: picture.count_frame_bytes()
        )

    def _convert_image(self, image: SampledImage, mapping: PaletteMapping) -> tuple[bytes, FileSummary]:
        def encode_file() -> tuple[bytes, FileSummary]:
            source = image.source
            original = (
                source if isinstance(source, bytes) else samples.encode_sample(PurePath(image.name).stem)
            )
            picture = self._get_picture(image, lambda: _load_picture(original))
            from core.colour import Options, convert

            (result,) = convert([picture], Options(**mapping._asdict()))
            summary = FileSummary(
                len(result.data), len(original), result.error, result.is_exact, result.notes
            )
            return result.data, summary

        return self.visitor.get_or_compute(image.id, mapping, encode_file, lambda entry: len(entry[0]))


def _load_picture(content: bytes) -> Picture:
    warm_up.load_kernels()
    from core.colour import load_picture

    return load_picture(content)
