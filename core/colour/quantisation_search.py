"""The search for the quantisation that best meets the options, for images that share one palette."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice

import numpy as np

from .candidate import Candidate
from .clustering.palette_selection import Event
from .formats.indexed import get_unchanged_mask
from .goal_search import find_max_k_for_size, find_max_looks_for_size, find_min_k_for_quality
from .image_statistics import ImageStatistics
from .mapping.remap import check_remap_options
from .options import Options
from .picture import Picture
from .rate_distortion.optimiser import optimise_indices
from .rate_distortion.rate_weight import DEFAULT_LOOKS, estimate_rate_weight, get_rate_multiplier
from .reduce import map_images

_SMALL_IMAGE_PIXELS = 100_000  # below this, the palette's own bytes matter, so a shorter one may be better
_MIN_8_BIT_COLOURS = 17  # with fewer, PNG packs several pixels into a byte, and matches no longer align


class QuantisationSearch:
    def __init__(self, pictures: Sequence[Picture], options: Options) -> None:
        check_remap_options(options.dither, options.pattern, options.distance_space)
        self.pictures, self.options = pictures, options
        self.statistics = ImageStatistics.from_pictures(pictures)
        self.frames = [frame for picture in pictures for frame in picture.frames]
        self.min_k = self.statistics.get_min_k(options)

    def find_best(self) -> Candidate:
        options, max_k = self.options, self.options.most_colours
        if options.minimises_size:
            return self._minimise_size()
        if options.quality:
            return find_min_k_for_quality(options.quality, self.quantise_with_k, self.min_k, max_k)
        if options.max_bytes:
            return find_max_k_for_size(options.max_bytes, self.quantise_with_k, self.min_k, max_k)
        return self.quantise_with_k(max_k)

    def quantise_with_k(self, k: int) -> Candidate:
        """Map each pixel to its nearest of `k` entries, or dither it if the options specify that."""
        options = self.options
        run, reserved = self.statistics.select_palette(options, k)
        mapped = iter(map_images(run, self.frames, options.dither, options.pattern, options.distance_space))
        indices = [list(islice(mapped, len(picture.frames))) for picture in self.pictures]
        if options.dither:  # static areas must not flicker
            for picture, frames in zip(self.pictures, indices, strict=True):
                for i in range(1, len(frames)):
                    is_unchanged = get_unchanged_mask(picture.frames[i - 1], picture.frames[i])
                    np.copyto(frames[i], frames[i - 1], where=is_unchanged)
        return Candidate(self.pictures, options, run, indices, reserved, [()] * len(indices))

    def _minimise_size(self) -> Candidate:
        options, max_k = self.options, self.options.most_colours
        quantise_cached = cache(self.quantise_with_k)
        baseline = quantise_cached(max_k)
        is_exact = baseline.run.last.event is Event.EXACT
        if is_exact and self._should_keep_exact(baseline):
            return baseline
        nearest = [*chain(*baseline.indices)]
        default_weight = estimate_rate_weight(self.frames, nearest, baseline.palette, is_exact)
        is_small = self.statistics.survey.pixel_count < _SMALL_IMAGE_PIXELS

        def quantise_with_looks(looks: float) -> Candidate:
            rate_weight = default_weight * get_rate_multiplier(looks)

            def compute_total_cost(candidate: Candidate) -> float:
                return candidate.distortion + rate_weight * 8 * sum(map(len, candidate.files))

            k = self.statistics.reserve_unchanged_index(len(baseline.palette), options)
            start = baseline if k == len(baseline.palette) else quantise_cached(k)
            best = self._optimise_candidate(start, rate_weight)
            while is_small and (k := k * 2 // 3) >= max(self.min_k, _MIN_8_BIT_COLOURS):
                shorter = self._optimise_candidate(quantise_cached(k), rate_weight)
                if compute_total_cost(shorter) >= compute_total_cost(best):
                    break
                best = shorter
            return baseline if is_exact and baseline.byte_count <= best.byte_count else best

        if options.max_bytes:
            return find_max_looks_for_size(
                options.max_bytes, quantise_with_looks, self.quantise_with_k, self.min_k, max_k
            )
        return quantise_with_looks(DEFAULT_LOOKS if options.looks is None else options.looks)

    def _should_keep_exact(self, exact: Candidate) -> bool:
        """Return whether a lossless result is final: with a size limit, only if it fits.

        Most animations have few colours, so an explicit `looks` still applies to them.
        """
        if self.options.max_bytes:
            return exact.byte_count <= self.options.max_bytes
        return self.options.looks is None or not self.statistics.is_animated

    def _optimise_candidate(self, nearest: Candidate, rate_weight: float) -> Candidate:
        format = self.options.format
        optimised = [
            optimise_indices(picture.frames, frames, nearest.palette, nearest.reserved, rate_weight, format)
            for picture, frames in zip(self.pictures, nearest.indices, strict=True)
        ]
        indices, patches, distortions = zip(*optimised, strict=True)
        candidate = replace(nearest, indices=indices, planned_patches=patches, distortion=sum(distortions))
        # GIF's LZW codes depend on the palette size.
        return candidate if format == "gif" else candidate.drop_unused_entries()
