"""An indexed image that needs no reduction keeps its palette order, on which games rely."""

from dataclasses import replace

import numpy as np

from ..run import Run
from .candidate import Candidate
from .clustering.palette_selection import Event
from .clustering.unused_entries import count_entry_pixels
from .formats.writers import apply_matte
from .kernels.pixels import Bytes, as_colours, pack_colours


def restore_palette_order(candidate: Candidate) -> Candidate:
    """Return the same pixels with the source palette, if the images share one and the options allow it."""
    options, pictures, source_palette = candidate.options, candidate.pictures, candidate.pictures[0].palette
    if source_palette is None or candidate.run.last.event is not Event.EXACT or any(candidate.errors):
        return candidate
    if not all(p.palette is not None and np.array_equal(p.palette, source_palette) for p in pictures):
        return candidate
    required = as_colours(candidate.palette)
    table = apply_matte(as_colours(source_palette), options.format, options.matte)
    table = np.vstack([table, required[~np.isin(_to_keys(required), _to_keys(table))]])  # e.g. locked colours
    if len(table) > 256:
        return candidate
    table_indices = (_to_keys(required)[:, None] == _to_keys(table)).argmax(axis=1).astype(np.uint8)
    indices = []
    for picture, frames in zip(pictures, candidate.indices, strict=True):
        stored = picture.indices
        if stored is not None and _have_same_colours(table, stored, table_indices[frames[0]]):
            indices.append([stored])
        else:
            indices.append([table_indices[frame] for frame in frames])

    if len(table) > options.most_colours:
        is_used = count_entry_pixels([frame for frames in indices for frame in frames], len(table)) > 0
        is_used[table_indices] = True
        if is_used.sum() > options.most_colours:
            return candidate
        if is_used[options.most_colours :].any():  # unused entries must be removed, and the rest renumbered
            index_map = (is_used.cumsum() - 1).astype(np.uint8)
            table, indices = table[is_used], [[index_map[frame] for frame in frames] for frames in indices]
        table = table[: options.most_colours]

    palette = table[:, : 4 if table[:, 3].min() < 255 else candidate.palette.shape[1]].copy()
    run = Run((replace(candidate.run.last, palette=palette),), candidate.run.stop)
    reordered = replace(candidate, run=run, indices=indices, planned_patches=[()] * len(indices))
    return candidate if options.max_bytes and reordered.byte_count > options.max_bytes else reordered


def _to_keys(colours: Bytes) -> Bytes:
    """Return a comparison key for each of `colours`. All fully transparent colours have the same key."""
    return np.where(colours[:, 3] > 0, pack_colours(colours), 0)


def _have_same_colours(table: Bytes, source_indices: Bytes, new_indices: Bytes) -> bool:
    """Compare two index arrays by colour, since a caller may have edited the frames after loading."""
    keys = _to_keys(table)
    return int(source_indices.max()) < len(table) and np.array_equal(keys[source_indices], keys[new_indices])
