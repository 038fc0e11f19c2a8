"""The options of a conversion, shared by the pages, the command line and the library."""

from dataclasses import dataclass
from numbers import Integral, Real

from ..errors import InputError
from .formats.writers import FORMATS
from .kernels.pixels import check_dither
from .metadata.policy import MODES
from .palettes import MAX_COLOURS, Colour, Colours


@dataclass(frozen=True)
class Options:
    """The options of `convert` and `smaller_file`. docs/colour.md describes each field.

    With `k` or `palette`, each pixel takes its nearest colour. Otherwise, or with `looks` or `max_bytes`, the
    indices are optimised for a smaller file.
    """

    k: int | None = None  # with `looks`, `quality` or `max_bytes`, an upper bound
    dither: float = 0.0  # the strength of `pattern`, from 0 to 1
    pattern: str = "floyd-steinberg"
    space: str | None = None  # where distances are measured; see `distance_space`
    locked: Colours = ()
    palette: Colours | None = None  # map onto these, instead of choosing k colours
    share_palette: bool = False
    quality: float | None = None  # use the fewest colours that reach this PSNR, in decibels
    max_bytes: int | None = None  # choose the highest quality that fits in this size
    format: str = "png"
    matte: Colour = (255, 255, 255)  # the background onto which translucent pixels are composited for GIF
    start: str = "split"
    seed: int = 0
    looks: float | None = None  # from 0, the smallest file, to 100, the highest quality
    max_width: int | None = None  # a larger image is downscaled to fit, keeping its aspect ratio
    max_height: int | None = None
    scale: int = 1  # integer nearest-neighbour enlargement of the result
    metadata: str = "auto"  # removes locations, devices and file paths; or "keep" or "strip"

    def __post_init__(self) -> None:
        """Validate the fields, except those that `choose_palette` and `remap` check."""
        check_dither(self.dither)
        goals = [goal for goal in (self.looks, self.quality, self.max_bytes) if goal is not None]
        if self.format not in FORMATS:
            raise InputError("image.bad_format", format=self.format)
        if self.looks is not None and not (isinstance(self.looks, Real) and 0 <= self.looks <= 100):
            raise self._create_error("image.bad_looks", "looks")
        if self.quality is not None and not (isinstance(self.quality, Real) and 0 < self.quality <= 100):
            raise self._create_error("image.bad_quality", "quality")
        if self.max_bytes is not None and not (isinstance(self.max_bytes, Real) and self.max_bytes >= 1):
            raise self._create_error("image.bad_size", "max_bytes")
        max_sizes = [size for size in (self.max_width, self.max_height) if size is not None]
        if not all(isinstance(value, Integral) and value >= 1 for value in (*max_sizes, self.scale)):
            raise self._create_error("image.bad_resize", "max_width", "max_height", "scale")
        if len(goals) > 1:
            raise self._create_error("image.conflicting_targets", "looks", "quality", "max_bytes")
        if self.palette is not None and goals:
            raise self._create_error("image.target_with_palette", "looks", "quality", "max_bytes")
        if self.looks is not None and not self.minimises_size:
            raise self._create_error("image.looks_with_method", "looks", "dither", "space")
        if len(self.matte) != 3 or not all(level in range(256) for level in self.matte):
            raise self._create_error("image.bad_matte", "matte")
        if self.metadata not in tuple(MODES):
            raise InputError("image.bad_metadata", value=self.metadata)

    def _create_error(self, code: str, *names: str) -> InputError:
        return InputError(code, detail=", ".join(f"{name}={getattr(self, name)!r}" for name in names))

    @property
    def most_colours(self) -> int:
        return MAX_COLOURS if self.k is None else self.k

    @property
    def distance_space(self) -> str:
        """`space` if it is set; otherwise XYB, or sRGB with `quality`, since PSNR is measured there."""
        return ("srgb" if self.quality else "xyb") if self.space is None else self.space

    @property
    def minimises_size(self) -> bool:
        """Whether indices are rate-distortion optimised. Dithering or a non-XYB space disables that."""
        if self.palette is not None or self.quality or self.dither or self.distance_space != "xyb":
            return False
        return self.k is None or self.looks is not None or self.max_bytes is not None
