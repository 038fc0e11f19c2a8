"""In-place edits to a file that uses absolute offsets. No data moves, and pixel data is never modified."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Edit(NamedTuple):
    offset: int
    size: int
    content: bytes = b""  # padded with zeros to `size`


def apply_edits(
    data: bytes, edits: Sequence[Edit], protected_spans: ArrayLike, removed_values: Sequence[bytes] = ()
) -> bytes:
    """Return `data` with `edits` applied in order.

    `protected_spans` has shape (n_spans, 2): offsets and sizes. An edit that overlaps one, which happens only
    in a corrupt file, raises ValueError. Copies of `removed_values` between those spans are erased too.
    """
    spans = np.reshape(np.asarray(protected_spans, np.int64), (-1, 2))
    spans = spans[spans[:, 1] > 0]
    spans = spans[spans[:, 0].argsort()]
    starts, max_ends = spans[:, 0].copy(), np.maximum.accumulate(spans.sum(axis=1))
    if sum(edit.size for edit in edits) > 2 * len(data):
        raise ValueError("metadata fields overlap each other")
    result = bytearray(data)
    gaps = np.column_stack([np.append(0, max_ends), np.append(starts, len(data))])
    for start, end in gaps[gaps[:, 0] < gaps[:, 1]].tolist() if removed_values else ():
        gap = data[start:end]
        for value in removed_values:
            gap = gap.replace(value, bytes(len(value)))
        result[start:end] = gap
    for offset, size, content in edits:
        if len(content) > size or offset + size > len(data):
            raise ValueError(f"no room for the metadata at offset {offset}")
        if size and (count := starts.searchsorted(offset + size)) and max_ends[count - 1] > offset:
            raise ValueError(f"the metadata at offset {offset} overlaps image data")
        result[offset : offset + size] = content.ljust(size, b"\0")
    return bytes(result)
