"""A colour histogram in an open-addressing hash table. Each bin is a cube, 2**shift levels wide."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.jit import inline, kernel, map_parallel
from ..kernels.pixels import Bytes, Words, get_channel, hash_rgba, read_pixel, read_pixels

Slots = NDArray[np.uint16]  # the hash table: a bin's row plus one, or 0 if the slot is empty
MAX_BINS = 65535
_CHUNK_SIZE = 512
_PARTITION_COUNT = 4  # fixed, so that the thread count cannot change the result
_MIN_PARALLEL_SAMPLES = 500_000


class Bins(NamedTuple):
    corners: Words  # each cube's lowest colour
    examples: Words  # an actual pixel from each bin
    # (N, 3): the pixel count, then the summed offsets from the corner, two channels to an integer.
    sums: NDArray[np.int64]


def build_histogram(images: list[Bytes], stride: int, shift: int, max_bins: int) -> tuple[Bins, int]:
    """Return the bins of one pixel in every `stride`, and the sum of squared offsets from their corners.

    `images` have shape (N, 3 or 4). Fully transparent pixels are skipped. Counting stops early on reaching
    `max_bins` + 1 bins.
    """
    part_count = _PARTITION_COUNT if sum(map(len, images)) >= stride * _MIN_PARALLEL_SAMPLES else 1

    def count_part(part: int) -> tuple[Slots, Bins, int, int]:
        slots, capacity = np.zeros(4 << max_bins.bit_length(), np.uint16), max_bins + 1
        scratch, sums = np.empty((4, _CHUNK_SIZE), np.uint32), np.empty((capacity, 3), np.int64)
        bins = Bins(np.empty(capacity, np.uint32), np.empty(capacity, np.uint32), sums)
        bin_count = squares = 0
        for pixels in images:
            if bin_count <= max_bins:
                span = pixels[len(pixels) * part // part_count : len(pixels) * (part + 1) // part_count]
                bin_count, squares = _count_pixels(
                    span, stride, shift, slots, bins, bin_count, squares, scratch
                )
        return slots, bins, bin_count, squares

    (slots, bins, bin_count, squares), *other_parts = map_parallel(count_part, range(part_count))
    for _, other, other_count, other_squares in other_parts:
        bin_count, squares = _merge_bins(other, other_count, slots, bins, bin_count), squares + other_squares
    return Bins(bins.corners[:bin_count], bins.examples[:bin_count], bins.sums[:bin_count]), squares


@inline
def get_offset_sum(bins: Bins, row: int, channel: int) -> Any:
    """Return the sum of the offsets in `channel` of the bin at `row`."""
    return bins.sums[row, 1 + channel // 2] >> 32 * (channel % 2) & 0xFFFFFFFF


@kernel
def _count_pixels(
    pixels: Bytes,
    stride: int,
    shift: int,
    slots: Slots,
    bins: Bins,
    bin_count: int,
    squares: int,
    scratch: Words,
) -> tuple[int, int]:
    """Add `pixels` to `bins`, a chunk at a time. Several short loops run far faster than one long one."""
    packed, repeats, rows, sums = scratch[0], scratch[1], scratch[3], bins.sums
    corners = scratch[2 if shift else 0]
    for start in range(0, len(pixels), _CHUNK_SIZE * stride):
        chunk = pixels[start : start + _CHUNK_SIZE * stride]
        if stride > 1:
            count = _sample_pixels(chunk, stride, start, packed, repeats)
        else:
            count = _encode_runs(chunk, packed, repeats)
        if shift:
            squares += _compute_corners(packed, repeats, count, shift, corners)
        for i in range(count):
            rows[i] = row = _find_or_insert_bin(corners[i], packed[i], slots, bins, bin_count)
            if row == bin_count:
                bin_count += 1
                if bin_count == len(sums):
                    return bin_count, squares
        if not shift:  # then every offset is 0
            for i in range(count):
                sums[rows[i], 0] += repeats[i]
            continue
        for i in range(count):
            row, repeat_count, offsets = rows[i], np.int64(repeats[i]), np.int64(packed[i] - corners[i])
            offsets |= offsets << 24  # puts green 32 bits above red, and alpha 32 bits above blue
            sums[row, 0] += repeat_count
            sums[row, 1] += repeat_count * (offsets & 0xFF000000FF)
            sums[row, 2] += repeat_count * (offsets >> 16 & 0xFF000000FF)
    return bin_count, squares


@inline
def _compute_corners(packed: Words, repeats: Words, count: int, shift: int, corners: Words) -> Any:
    """Store the bin corner of each colour in `corners`, and return the sum of the squared offsets."""
    mask, squares = ((1 << shift) - 1) * 0x01010101, np.uint32(0)
    for i in range(count):
        offsets = packed[i] & (mask & 0xFFFFFF if packed[i] >> 24 == 255 else mask)  # separate opaque bins
        corners[i] = packed[i] - offsets
        square = get_channel(offsets, 0) ** 2 + get_channel(offsets, 1) ** 2 + get_channel(offsets, 2) ** 2
        squares = np.uint32(squares + repeats[i] * (square + get_channel(offsets, 3) ** 2))
    return squares


@kernel
def _merge_bins(other: Bins, other_count: int, slots: Slots, bins: Bins, bin_count: int) -> int:
    for i in range(other_count):
        if bin_count == len(bins.sums):
            break
        row = _find_or_insert_bin(other.corners[i], other.examples[i], slots, bins, bin_count)
        bin_count += row == bin_count
        for column in range(3):
            bins.sums[row, column] += other.sums[i, column]
    return bin_count


@inline
def _sample_pixels(pixels: Bytes, stride: int, rng_state: int, packed: Words, repeats: Words) -> int:
    """Sample one pixel in every `stride`, at a random offset to avoid aliasing. Return the visible count."""
    count = 0
    for start in range(0, len(pixels), stride):
        rng_state = (rng_state * 1664525 + 1013904223) & 0xFFFFFFFF
        rgba = read_pixel(pixels, min(start + (rng_state * stride >> 32), len(pixels) - 1))
        if rgba >> 24:
            packed[np.uintp(count)], repeats[np.uintp(count)] = rgba, 1
            count += 1
    return count


@inline
def _encode_runs(pixels: Bytes, packed: Words, repeats: Words) -> int:
    """Run-length encode the visible `pixels` into `packed` and `repeats`, and return the run count."""
    read_pixels(pixels, packed)
    # Branchless, since run ends are unpredictable. `repeats` temporarily holds the end positions.
    last, previous = np.uintp(0), packed[0]
    for i in range(len(pixels)):
        rgba = packed[i]
        last += np.uintp(rgba != previous)
        packed[last], repeats[last], previous = rgba, i + 1, rgba
    count = start = 0
    for run in range(np.intp(last) + 1):
        rgba, stop = packed[run], int(repeats[run])
        packed[np.uintp(count)], repeats[np.uintp(count)] = rgba, stop - start
        count, start = count + (rgba >> 24 > 0), stop
    return count


@inline
def _find_or_insert_bin(corner: Any, rgba: Any, slots: Slots, bins: Bins, bin_count: int) -> Any:
    """Return the row of the bin at `corner`. A new bin is inserted at row `bin_count`."""
    slot = hash_rgba(corner)
    while True:
        slot &= len(slots) - 1
        row = np.int64(slots[np.uintp(slot)]) - 1
        if row < 0:
            bins.corners[bin_count], bins.examples[bin_count], slots[slot] = corner, rgba, bin_count + 1
            bins.sums[bin_count, 0] = bins.sums[bin_count, 1] = bins.sums[bin_count, 2] = 0
            return bin_count
        if bins.corners[np.uintp(row)] == corner:
            return row
        slot += 1
