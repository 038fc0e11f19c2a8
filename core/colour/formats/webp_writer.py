"""Lossless WebP encoder. It assembles animations itself, because libwebp merges and drops frames."""

import struct
from io import BytesIO

import numpy as np
from PIL import Image

from .indexed import IndexedImage, Patch
from .riff import ANIMATED, HAS_ALPHA, pack_chunk, pack_extended_header, pack_uint24, pack_webp

NO_BLENDING = 0x02


def encode_webp(image: IndexedImage) -> bytes:
    if len(image.frames) == 1:
        return pack_webp([_encode_patch(image, image.get_candidate_patches(0, None)[0])])
    flags = ANIMATED | (HAS_ALPHA if image.rgba_palette[:, 3].min() < 255 else 0)
    chunks = [
        pack_extended_header(flags, *image.size),
        pack_chunk(b"ANIM", struct.pack("<4xH", min(image.loop, 0xFFFF))),
    ]
    # Rounding the cumulative sum preserves the total duration.
    durations = np.diff(np.rint(np.cumsum([0, *image.durations]))).clip(0, 0xFFFFFF).astype(int).tolist()
    for frame_index, duration in enumerate(durations):
        candidates = (
            (_encode_patch(image, patch), patch)
            for patch in image.get_candidate_patches(frame_index, image.find_unused_index(frame_index))
        )
        data, patch = min(candidates, key=lambda candidate: len(candidate[0]))
        height, width = patch.indices.shape
        header = pack_uint24(patch.columns.start // 2, patch.rows.start // 2, width - 1, height - 1, duration)
        frame_flags = NO_BLENDING if patch.unchanged_index is None else 0
        chunks.append(pack_chunk(b"ANMF", header + bytes([frame_flags]) + data))
    return pack_webp(chunks)


def _encode_patch(image: IndexedImage, patch: Patch) -> bytes:
    """Return the VP8L chunk for `patch`."""
    colours = np.zeros((256, 4), np.uint8)
    colours[: len(image.palette)] = image.rgba_palette
    if patch.unchanged_index is not None:
        colours[patch.unchanged_index] = 0
    frame = Image.fromarray(patch.indices)
    frame.putpalette(colours.tobytes(), "RGBA")
    file = BytesIO()
    frame.save(file, "WEBP", lossless=True, exact=True, quality=75 if image.high_effort else 25, method=2)
    return file.getvalue()[12:]  # without the RIFF header
