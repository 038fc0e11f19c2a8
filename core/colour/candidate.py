"""One quantisation of some images, with its errors and encoded files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..pixels.errors import compute_psnr
from ..run import Run
from .clustering.palette_selection import Step
from .clustering.unused_entries import count_entry_pixels, get_canonical_order
from .formats.indexed import IndexedImage, Patch, find_transparent_index
from .formats.writers import FORMATS
from .kernels.pixels import Bytes, as_colours, pack_colours
from .mapping.remap import mean_squared_error
from .metadata.writer import embed_metadata
from .options import Options
from .picture import Picture
from .relative_error import compute_relative_error
from .resize import scale_dpi, upscale_frames


@dataclass(frozen=True, eq=False)
class Candidate:
    """Errors and files are computed lazily, since a search needs only one or the other."""

    pictures: Sequence[Picture]
    options: Options
    run: Run[Step]
    indices: Sequence[Sequence[Bytes]]  # for each picture and frame
    reserved: Bytes  # the colours that the palette must hold: locked ones, and those of flat areas
    planned_patches: Sequence[Sequence[Patch]]  # for each picture, in the form that the writers take
    distortion: float = 0.0  # set if the indices were rate-distortion optimised

    @property
    def palette(self) -> Bytes:
        return self.run.last.palette

    @cached_property
    def errors(self) -> list[float]:
        pairs = zip(self.pictures, self.indices, strict=True)
        return [float(np.mean([*self._compute_frame_errors(*pair)])) for pair in pairs]

    def _compute_frame_errors(self, picture: Picture, indices: Sequence[Bytes]) -> Iterator[float]:
        for frame, frame_indices in zip(picture.frames, indices, strict=True):
            yield mean_squared_error(frame, self.palette, frame_indices)

    @cached_property
    def relative_error(self) -> float:
        pairs = zip(self.pictures, self.indices, strict=True)
        return max(
            compute_relative_error(picture.frames, self.palette, indices) for picture, indices in pairs
        )

    @cached_property
    def files(self) -> list[bytes]:
        return [*map(self._encode_file, self.pictures, self.indices, self.planned_patches, strict=True)]

    def _encode_file(self, picture: Picture, indices: Sequence[Bytes], patches: Sequence[Patch]) -> bytes:
        options, scale = self.options, self.options.scale
        frames, dpi = upscale_frames(indices, scale), scale_dpi(picture.dpi, scale, scale)
        patches = patches if scale == 1 else ()
        image = IndexedImage(
            self.palette, frames, picture.durations, picture.loop, patches, options.minimises_size, dpi
        )
        return embed_metadata(FORMATS[options.format].encode(image), options.format, picture.metadata)

    @property
    def quality(self) -> float:
        return compute_psnr(max(self.errors))

    @property
    def byte_count(self) -> int:
        return max(map(len, self.files))

    def drop_unused_entries(self) -> Candidate:
        """Return a copy without unused entries, in canonical order so that a second pass changes nothing."""
        colours = as_colours(self.palette)
        is_used = count_entry_pixels([frame for frames in self.indices for frame in frames], len(colours)) > 0
        is_reserved = np.isin(pack_colours(colours), pack_colours(self.reserved))
        kept = np.flatnonzero(is_used | is_reserved | (colours[:, 3] == 0))
        kept = kept[get_canonical_order(colours[kept])]
        unchanged_index = find_transparent_index(colours[kept])
        index_map = np.full(256, unchanged_index or 0, np.uint8)
        index_map[kept] = np.arange(len(kept))

        def reindex_patch(patch: Patch) -> Patch:
            index = None if patch.unchanged_index is None else unchanged_index
            return patch._replace(indices=index_map[patch.indices], unchanged_index=index)

        steps = tuple(replace(step, palette=step.palette[kept]) for step in self.run.steps)
        indices = [[index_map[frame] for frame in frames] for frames in self.indices]
        patches = [[*map(reindex_patch, plan)] if len(plan) > 1 else [] for plan in self.planned_patches]
        return replace(self, run=Run(steps, self.run.stop), indices=indices, planned_patches=patches)
