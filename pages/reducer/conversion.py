"""The conversion of one image with one set of options.

Only the cache holds pixels and files, and it may evict them. Jobs read them there, and return small values.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from core.colour import resize
from core.colour.convert import Result, convert
from core.colour.kernels.pixels import Bytes
from core.colour.load import load_picture
from core.colour.options import Options
from core.colour.picture import Picture
from core.errors import InputError
from core.pixels.errors import compute_psnr
from core.run import Floats
from core.utils.note import Note
from ui.server.jobs import Job
from ui.server.visitor import Visitor

from . import crops, shared_palette
from .images import SourceImage


@dataclass(frozen=True, eq=False)
class ResultSummary:
    """A `Result` without its pixels."""

    byte_count: int
    palette: Bytes
    pixel_shares: Floats
    error: float
    notes: tuple[Note, ...]
    is_exact: bool

    @property
    def quality(self) -> float:
        return compute_psnr(self.error)


@dataclass(frozen=True)
class Conversion:
    visitor: Visitor
    image: SourceImage
    options: Options
    palette_group: tuple[SourceImage, ...] = ()  # every image that shares the palette, including `image`

    @property
    def key(self) -> Hashable:
        return self.image.id, self.format, self.options, *(image.id for image in self.palette_group)

    @property
    def format(self) -> str:
        return self.options.format

    @property
    def size(self) -> tuple[int, int]:
        return resize.get_downscaled_size(self.image.header.width, self.image.header.height, self.options)

    @property
    def is_resized(self) -> bool:
        return self.size != (self.image.header.width, self.image.header.height)

    @property
    def pixel_count(self) -> int:
        return sum(image.header.pixel_count for image in self.palette_group or [self.image])

    def submit_job[T](self, slot: Hashable, function: Callable[[], T]) -> Job[T]:
        return self.visitor.submit_job(slot, self.key, function, self.pixel_count)

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T], get_size: Callable[[T], int]) -> T:
        """Return the image's cache entry `key`, calling `compute` if it is missing."""
        return self.visitor.get_or_compute(self.image.id, key, compute, get_size)

    def submit_summary_job(self, slot: Hashable = "summary") -> Job[ResultSummary]:
        return self.submit_job(slot, lambda: self.get_file_and_summary()[1])

    def get_picture(self) -> Picture:
        return self.get_or_compute(
            "picture", lambda: load_picture(self.image.data), Picture.count_frame_bytes
        )

    def get_resized_picture(self) -> Picture:
        """Return the original, resized to the result's `size`."""
        if not self.is_resized:
            return self.get_picture()
        options = Options(max_width=self.size[0])
        return self.get_or_compute(
            self.size,
            lambda: resize.downscale_picture(self.get_picture(), options),
            Picture.count_frame_bytes,
        )

    def get_result(self) -> Result:
        if not self.palette_group:
            return self.get_or_compute(
                self.key, lambda: convert([self.get_picture()], self.options)[0], _get_result_bytes
            )
        outcomes = self.visitor.get_or_compute(
            "shared",
            (self.options, *(image.id for image in self.palette_group)),
            lambda: shared_palette.convert_images(self.palette_group, self._get_picture_of, self.options),
            lambda by_id: sum(
                _get_result_bytes(outcome) for outcome in by_id.values() if isinstance(outcome, Result)
            ),
        )
        if isinstance(outcome := outcomes[self.image.id], InputError):
            raise outcome.copy_without_traceback()
        return outcome

    def _get_picture_of(self, image: SourceImage) -> Picture:
        return replace(self, image=image).get_picture()

    @property
    def is_cached(self) -> bool:
        return all(self.visitor.get_cached(self.image.id, key) is not None for key in ("picture", self.key))

    def get_file_and_summary(self) -> tuple[bytes, ResultSummary]:
        """Return the file and its summary, which are cached separately to outlive the far larger indices."""
        return self.get_or_compute((self.key, "file"), self._encode_file, lambda entry: len(entry[0]))

    def _encode_file(self) -> tuple[bytes, ResultSummary]:
        result = self.get_result()
        summary = ResultSummary(
            len(result.data), result.palette, result.shares, result.error, result.notes, result.is_exact
        )
        return result.data, summary

    def get_pixel_reader(self) -> crops.PixelReader:
        """Return a function that reads a region of the result's first frame."""
        result = self.get_result()
        return lambda region: result.palette.take(result.indices[0][region], axis=0)

    def get_file(self) -> bytes:
        """Return the file's bytes. The download button calls this from another thread."""
        cached = self.visitor.get_cached(self.image.id, (self.key, "file"))
        return (cached or Job(self.get_file_and_summary, self.pixel_count).get_result())[0]


def _get_result_bytes(result: Result) -> int:
    return len(result.data) + sum(frame.size for frame in result.indices)
