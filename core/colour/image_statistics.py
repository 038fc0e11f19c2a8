"""The statistics of some images that suffice to choose their palette under any options."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..run import Run
from .clustering.colour_survey import Survey, survey
from .clustering.flat_areas import FlatAreas, find_flat_areas
from .clustering.palette_selection import (
    Step,
    check_k,
    choose_palette,
    count_required_entries,
    wrap_given_palette,
)
from .formats.writers import apply_matte
from .kernels.pixels import MAX_COLOURS, Bytes, as_colours, as_images, deduplicate_colours
from .mapping.remap import as_palette
from .options import Options
from .picture import Picture


@dataclass(frozen=True)
class ImageStatistics:
    survey: Survey
    flat_areas: FlatAreas
    is_animated: bool

    @classmethod
    def from_pictures(cls, pictures: Sequence[Picture]) -> ImageStatistics:
        frames = as_images([frame for picture in pictures for frame in picture.frames])
        return cls(survey(frames), find_flat_areas(frames), len(frames) > len(pictures))

    def get_min_k(self, options: Options) -> int:
        return count_required_entries(self.survey, _get_locked_colours(options))

    def reserve_unchanged_index(self, k: int, options: Options) -> int:
        """Return `k`, or 255 for 256 if an animation needs a spare index for "same as the previous frame".

        A transparent entry already serves as that index.
        """
        needs_index = self.is_animated and not self.survey.has_transparent
        return k - (needs_index and self.get_min_k(options) < k == MAX_COLOURS)

    def select_palette(self, options: Options, k: int) -> tuple[Run[Step], Bytes]:
        """Return the run that chooses up to `k` colours, and the reserved (locked or flat) colours."""
        space, reserved = options.distance_space, _get_locked_colours(options)
        if options.palette is not None:
            if len(reserved):
                raise InputError("reduce.locked_and_palette")
            palette = apply_matte(as_palette(options.palette), options.format, options.matte)
            return wrap_given_palette(self.survey, palette, space), reserved
        check_k(k)
        if space == "xyb" and k >= self.get_min_k(options):
            k = self.reserve_unchanged_index(k, options) if len(self.survey.examples) > k else k
            reserved = deduplicate_colours(np.concatenate([reserved, self.flat_areas.select_reserved(k)]))
            while count_required_entries(self.survey, reserved) > k:
                reserved = reserved[:-1]
        start, seed, dither = options.start, options.seed, 1 if options.minimises_size else options.dither
        run = choose_palette(
            self.survey, k, space=space, locked=reserved, start=start, seed=seed, dither=dither
        )
        return run, reserved


def _get_locked_colours(options: Options) -> Bytes:
    return apply_matte(as_colours(options.locked, "locked"), options.format, options.matte)
