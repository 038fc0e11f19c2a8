"""GIF encoder with one global colour table. Pillow's would merge frames and reorder the table."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from ..kernels.pixels import Bytes
from .indexed import FULL_FRAME, IndexedImage, Patch, find_transparent_index, get_bounding_box

DISPOSAL_KEEP, DISPOSAL_CLEAR = 1, 2


def encode_gif(image: IndexedImage) -> bytes:
    """Encode `image`, whose palette entries must all be fully transparent or opaque."""
    is_animated, code_size = len(image.frames) > 1, get_code_size(image.rgba_palette, len(image.frames))
    parts = [
        b"GIF89a",
        struct.pack("<HHBxx", *image.size, 0xF0 | code_size - 1),
        image.palette[:, :3].tobytes().ljust(3 << code_size, b"\0"),
    ]
    if is_animated and image.loop != 1:
        repeat_count = min(max(image.loop - 1, 0), 0xFFFF)
        parts.append(b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<Hx", repeat_count))
    has_transparency = image.rgba_palette[:, 3].min() == 0
    frames = _plan_transparent_frames(image) if has_transparency else _plan_opaque_frames(image)
    for delay, (patches, disposal) in zip(to_centiseconds(image.durations), frames, strict=True):
        candidates = ((_encode_image_block(patch, code_size), patch) for patch in patches)
        block, patch = min(candidates, key=lambda candidate: len(candidate[0]))
        flags = disposal << 2 | (patch.unchanged_index is not None)
        parts += [b"!\xf9\x04", struct.pack("<BHBx", flags, delay, patch.unchanged_index or 0), block]
    return b"".join([*parts, b";"])


def get_code_size(rgba_palette: Bytes, frame_count: int) -> int:
    """Return the LZW minimum code size in bits. An animation reserves an index for unchanged pixels."""
    unchanged_index = find_transparent_index(rgba_palette) if frame_count > 1 else None
    return max(max(unchanged_index or 0, len(rgba_palette) - 1).bit_length(), 2)


def to_centiseconds(durations: Sequence[float]) -> list[int]:
    """Convert `durations` from milliseconds, carrying rounding errors forward to preserve the total."""
    delays, carried_error = [], 0.0
    for duration in durations:
        # Browsers slow a frame of 10 ms or less to 100 ms, so rounding must not cross that threshold.
        min_delay, max_delay = (2, 0xFFFF) if duration > 10 else (0, 1)
        delays.append(min(max(round((duration + carried_error) / 10), min_delay), max_delay))
        carried_error += min(duration, 10 * max_delay) - 10 * delays[-1]
    return delays


def _plan_opaque_frames(image: IndexedImage) -> Iterator[tuple[list[Patch], int]]:
    for frame_index in range(len(image.frames)):
        yield image.get_candidate_patches(frame_index, image.find_unused_index(frame_index)), DISPOSAL_KEEP


def _plan_transparent_frames(image: IndexedImage) -> Iterator[tuple[list[Patch], int]]:
    """Yield each frame's candidate patches and disposal method.

    A pixel can become transparent only if the previous frame covers it and is disposed to the background.
    """
    is_transparent = image.rgba_palette[:, 3] == 0
    transparent_index = int(is_transparent.argmax())
    index_map = np.where(is_transparent, transparent_index, np.arange(len(is_transparent))).astype(np.uint8)
    disposed_canvas = None  # the canvas, if the previous frame's rectangle was cleared
    for frame_index, indices in enumerate(image.frames):
        frame, next_indices = index_map[indices], image.frames[(frame_index + 1) % len(image.frames)]
        becomes_transparent = is_transparent[next_indices] & (frame != transparent_index)
        if not frame_index:
            patches = [Patch(*FULL_FRAME, frame)]
        elif image.planned_patches and disposed_canvas is None and not becomes_transparent.any():
            patches = image.get_candidate_patches(frame_index, transparent_index)
        else:
            canvas = index_map[image.frames[frame_index - 1]] if disposed_canvas is None else disposed_canvas
            changed = frame != canvas
            box = get_bounding_box(changed | becomes_transparent)
            patches = image.build_patches(frame, changed, box, transparent_index)
        disposal = DISPOSAL_CLEAR if becomes_transparent.any() else DISPOSAL_KEEP
        yield [patch._replace(unchanged_index=transparent_index) for patch in patches], disposal
        disposed_canvas = frame.copy() if becomes_transparent.any() else None
        if disposed_canvas is not None:
            disposed_canvas[patches[0].rows, patches[0].columns] = transparent_index


def _encode_image_block(patch: Patch, code_size: int) -> bytes:
    height, width = patch.indices.shape
    codes = Image.fromarray(patch.indices).tobytes("gif", "L", code_size)
    header = struct.pack("<cHHHHxB", b",", patch.columns.start, patch.rows.start, width, height, code_size)
    return header + codes + b"\0"
