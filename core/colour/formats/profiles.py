"""Colour spaces declared by image files, and conversion to sRGB."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from ...errors import InputError
from .icc import build_profile

Converter = Callable[[Image.Image], Image.Image]

# By H.273 code: the xy of red, green and blue in PAL, NTSC, Display P3 and BT.2020. All use D65 white.
PRIMARIES = {
    5: ((0.640, 0.330), (0.290, 0.600), (0.150, 0.060)),
    6: ((0.630, 0.340), (0.310, 0.595), (0.155, 0.070)),
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
}
SRGB_CHROMATICITIES, D65_WHITE = ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)), (0.3127, 0.3290)
SRGB_PRIMARIES, SRGB_CURVE = 1, 13
VIDEO_CURVES = (1, 6, 14, 15)  # browsers display these with the sRGB curve
GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
HDR_CURVES = (16, 18)  # PQ and HLG
MODES_BY_ICC_SPACE = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK", "Lab ": "LAB"}


@dataclass(frozen=True)
class ColourSpace:
    profile: bytes | None = None  # ICC; it takes precedence over `code_points`
    code_points: tuple[int, int] | None = None  # ITU-T H.273 primaries and transfer curve
    png_chunks: tuple[tuple[bytes, bytes], ...] = ()  # (type, body) of a PNG's colour chunks

    @property
    def has_rgb_profile(self) -> bool:
        return (self.profile or b"")[16:20] == b"RGB "

    def get_profile(self) -> bytes | None:
        """Return an equivalent ICC profile, or None for sRGB and for unknown code points."""
        if self.profile or not self.code_points:
            return self.profile
        primaries, curve = self.code_points
        if primaries not in PRIMARIES and curve not in GAMMAS:
            return None
        return build_profile(PRIMARIES.get(primaries, SRGB_CHROMATICITIES), D65_WHITE, GAMMAS.get(curve))

    def get_gamma_profile(self) -> bytes | None:
        """Return the ICC profile for a PNG's gAMA and cHRM chunks, or None if they have no effect."""
        chunks = dict(self.png_chunks)
        if chunks.keys() & {b"cICP", b"iCCP", b"sRGB"} or len(chunks.get(b"gAMA", b"")) != 4:
            return None
        exponent = int.from_bytes(chunks[b"gAMA"]) / 100_000
        if not 0.01 < exponent < 100:
            return None
        if len(chunks.get(b"cHRM", b"")) == 32:
            points = np.frombuffer(chunks[b"cHRM"], ">u4").reshape(4, 2) / 100_000
            if not np.allclose(points, [D65_WHITE, *SRGB_CHROMATICITIES], atol=0.005):
                with suppress(ArithmeticError, ValueError):  # viewers ignore impossible chromaticities
                    return build_profile(points[1:], points[0], 1 / exponent)
        is_srgb = abs(exponent * 2.2 - 1) <= 0.05  # most programs label sRGB as gamma 2.2
        return None if is_srgb else build_profile(SRGB_CHROMATICITIES, D65_WHITE, 1 / exponent)

    def without_profile(self) -> ColourSpace:
        """Return a plain sRGB declaration, to replace a profile that has no effect on the samples."""
        return ColourSpace(png_chunks=((b"sRGB", b"\0"),)) if self.png_chunks else SRGB


SRGB = ColourSpace()


def is_supported_cicp(primaries: int, curve: int) -> bool:
    curves = (SRGB_CURVE, *VIDEO_CURVES, *GAMMAS)
    return curve in HDR_CURVES or (curve in curves and primaries in (SRGB_PRIMARIES, *PRIMARIES))


def build_srgb_lookup_table(gamma: float, level_count: int) -> NDArray[np.uint8]:
    """Return the 8-bit sRGB value for each of `level_count` levels encoded with `gamma`."""
    linear = np.linspace(0, 1, level_count) ** gamma
    encoded = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
    return np.rint(255 * encoded).astype(np.uint8)


def make_srgb_converter(mode: str, space: ColourSpace) -> Converter | None:
    """Return a function that converts images of Pillow `mode` from `space` to sRGB.

    Return None if a plain mode conversion is sufficient.
    """
    if space.profile or not space.code_points:
        return _make_profile_converter(mode, space.profile)
    primaries, curve = space.code_points
    if curve in HDR_CURVES:
        raise InputError("image.hdr")
    convert_gamut = (
        _make_profile_converter(mode, build_profile(PRIMARIES[primaries], D65_WHITE))
        if primaries in PRIMARIES
        else None
    )
    if curve not in GAMMAS:
        return convert_gamut
    lookup_table = 3 * build_srgb_lookup_table(GAMMAS[curve], 256).tolist()

    def convert_image(image: Image.Image) -> Image.Image:
        encoded = image.convert("RGB").point(lookup_table)
        return convert_gamut(encoded) if convert_gamut else encoded

    return convert_image


def _make_profile_converter(mode: str, profile: bytes | None) -> Converter | None:
    if not profile and mode != "LAB":
        return None
    try:
        source = ImageCms.createProfile("LAB") if mode == "LAB" else BytesIO(profile or b"")
        source_profile = ImageCms.ImageCmsProfile(source)
        space = MODES_BY_ICC_SPACE[source_profile.profile.xcolor_space]
        transform = ImageCms.buildTransform(source_profile, ImageCms.createProfile("sRGB"), space, "RGB")
    except OSError, KeyError, ValueError, TypeError, ImageCms.PyCMSError:
        return None  # viewers ignore a corrupt profile
    if space not in {"CMYK": ["CMYK"], "LAB": ["LAB"]}.get(mode, ["RGB", Image.getmodebase(mode)]):
        return None  # viewers ignore a profile for another colour model

    def convert_image(image: Image.Image) -> Image.Image:
        return transform.apply(image if image.mode == space else image.convert(space))

    return None if space in ("RGB", "L") and _is_identity_transform(convert_image, space) else convert_image


def _is_identity_transform(converter: Converter, space: str) -> bool:
    """Return whether `converter` changes a grid of test colours by at most one level.

    Most profiles are equivalent to sRGB. Skipping them is faster, and keeps pixels exact.
    """
    levels = (0, 8, 24, 64, 128, 192, 255)
    colours = list(product(levels, repeat=3)) if space == "RGB" else [(level,) * 3 for level in levels]
    probe = np.array([colours], np.uint8)
    return bool(np.abs(np.asarray(converter(Image.fromarray(probe)), int) - probe).max() <= 1)
