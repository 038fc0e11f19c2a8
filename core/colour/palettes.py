"""Palette input and output: hex lists, GIMP and Paint.NET palettes, CSS, JSON and swatch images."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..pixels.palette_files import to_hex
from ..pixels.palette_files import write_palette as write_palette  # the manual imports it from here
from .formats.sources import Source, read_bytes
from .kernels.pixels import MAX_COLOURS
from .load import detect_format, load_image

Colour = tuple[int, ...]  # red, green, blue and optionally alpha, each 0–255
Colours = tuple[Colour, ...]

MAX_TEXT_LENGTH = 1_000_000
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")

# A short code requires "#", because 255 could be a decimal channel value.
HEX_PATTERN = re.compile(r"#([0-9a-f]{3,4})|(?:#|0x)?([0-9a-f]{6}|[0-9a-f]{8})", re.ASCII | re.IGNORECASE)
RGB_PATTERN = re.compile(r"rgb\( *(\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3}) *\)", re.ASCII | re.IGNORECASE)
TOKEN_PATTERN = re.compile(r"(?i:rgb)\([^()]{0,40}\)|[^\s,;|、\"'“”‘’]+")
COMMENT_PATTERN = re.compile(r"^\s*(;|#\s|#$)(?!\s*#?[0-9a-fA-F]{6}).*|//.*")
# Markdown fences, Excel's separator hint and line comments, which often surround a pasted palette.
IGNORED_LINE_PATTERN = re.compile(r"^(```|sep=|[ \t]*//).*", re.MULTILINE)
PAINT_NET_COMMENT_PATTERN = re.compile(r"(?<!\S);[^\r\n]*")
GPL_ENTRY_PATTERN = re.compile(r"(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})(?:\s+(\S+).*)?", re.ASCII)


def _make_grey_ramp(level_count: int) -> Colours:
    return tuple((round(255 * index / (level_count - 1)),) * 3 for index in range(level_count))


def _make_rgb_cube(level_count: int) -> Colours:
    return tuple(product([grey[0] for grey in _make_grey_ramp(level_count)], repeat=3))


BUILT_IN: dict[str, Colours] = {
    "1-bit": _make_grey_ramp(2),
    "greys-4": _make_grey_ramp(4),
    "greys": _make_grey_ramp(16),
    "greys-256": _make_grey_ramp(256),
    "rgb-8": _make_rgb_cube(2),
    "ega-64": _make_rgb_cube(4),
    "web-safe": _make_rgb_cube(6),
    "e-paper": ((0, 0, 0), (255, 255, 255), (255, 0, 0)),
    "handheld": ((15, 56, 15), (48, 98, 48), (139, 172, 15), (155, 188, 15)),
}


def read_palette(source: Source) -> Colours:
    """Read the unique colours of a palette file or swatch image, in order.

    `source` is a path, a binary file object or bytes.
    """
    import chardet  # slow to import, and most runs read no palette

    data = read_bytes(source)
    if detect_format(data):
        return _build_palette(_extract_swatch_colours(load_image(data)), "palette.too_many_swatch_colours")
    # Only names and comments can be in a legacy encoding, and the parser ignores those.
    encoding = chardet.detect(data, include_encodings=ENCODINGS, no_match_encoding="utf-8")["encoding"]
    if encoding is None:
        raise InputError("palette.not_text")
    return parse_palette(data[: 4 * MAX_TEXT_LENGTH + 8].decode(encoding, "replace"))


def parse_palette(text: str) -> Colours:
    """Parse the unique colours of a hex list, a GIMP or Paint.NET palette, CSS declarations or JSON."""
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError("palette.too_long")
    text = unicodedata.normalize("NFKC", re.sub("[\ufeff\u200b\x1a]", "", text)).replace("\r\n", "\n")
    text = IGNORED_LINE_PATTERN.sub("", text)
    lowercase_text = text.lstrip().lower()
    if lowercase_text.startswith("gimp palette"):
        return _build_palette(_parse_gpl(text))
    if lowercase_text.startswith(("[", "{")):
        return _build_palette(_parse_json(text))
    if "{" in text:
        return _build_palette(_parse_css(text))
    if _is_paint_net(text):
        return _build_palette(_parse_colour_list(PAINT_NET_COMMENT_PATTERN.sub("", text), is_argb=True))
    return _build_palette(_parse_colour_list(text))


def parse_colour(token: str) -> Colour:
    if match := HEX_PATTERN.fullmatch(token.strip()):
        return tuple(bytes.fromhex(match[2] or "".join(digit * 2 for digit in match[1])))
    if (match := RGB_PATTERN.fullmatch(token.strip())) and max(map(int, match.groups())) <= 255:
        return tuple(map(int, match.groups()))
    raise InputError("palette.bad_colour", text=_make_excerpt(token))


def _build_palette(colours: Iterable[Colour], overflow_code: str = "palette.too_many_colours") -> Colours:
    unique_colours: dict[Colour, None] = {}
    for colour in colours:
        unique_colours[(*colour, 255)[:4]] = None
        if len(unique_colours) > MAX_COLOURS:
            raise InputError(overflow_code, limit=MAX_COLOURS)
    if not unique_colours:
        raise InputError("palette.empty")
    channel_count = 3 if all(colour[3] == 255 for colour in unique_colours) else 4
    return tuple(colour[:channel_count] for colour in unique_colours)


def _extract_swatch_colours(pixels: NDArray[np.uint8]) -> Iterator[Colour]:
    """Yield the colours of `pixels` in row-major order, skipping the transparent gaps between swatches."""
    flat_pixels = pixels.reshape(-1, pixels.shape[2])
    for start in range(0, len(flat_pixels), 1 << 16):
        block = flat_pixels[start : start + (1 << 16)]
        packed = sum(block[:, channel].astype(np.uint32) << 8 * channel for channel in range(block.shape[1]))
        first_indices = np.sort(np.unique(packed, return_index=True)[1])
        yield from (tuple(colour) for colour in block[first_indices].tolist() if colour[3:] != [0])


def _is_paint_net(text: str) -> bool:
    """Return whether `text` is a Paint.NET palette, whose codes are AARRGGBB.

    Its comments are free text. Most colours are opaque, so the position of FF identifies the alpha byte.
    """
    comments = PAINT_NET_COMMENT_PATTERN.findall(text)
    codes = PAINT_NET_COMMENT_PATTERN.sub("", text).lower().split()
    if any(re.match(r";\s*paint\.net", comment, re.IGNORECASE) for comment in comments):
        return True
    if not all(re.fullmatch("[0-9a-f]{8}", code) for code in codes):
        return False
    argb_opaque_count = sum(code.startswith("ff") for code in codes)
    rgba_opaque_count = sum(code.endswith("ff") for code in codes)
    if comments:
        return argb_opaque_count >= rgba_opaque_count or rgba_opaque_count < len(codes)
    return rgba_opaque_count < argb_opaque_count == len(codes) == len(text.strip().splitlines()) > 1


def _parse_colour_list(text: str, is_argb: bool = False) -> Iterator[Colour]:
    for line_number, line in enumerate(text.splitlines(), 1):
        for token in TOKEN_PATTERN.findall(COMMENT_PATTERN.sub("", line)):
            try:
                colour = parse_colour(token)
            except InputError as error:
                if "\n" not in text.strip() and "\r" not in text.strip():
                    raise
                raise InputError("palette.bad_line", line=line_number, **error.values) from None
            yield (*colour[1:], colour[0]) if is_argb and len(colour) == 4 else colour


def _parse_gpl(text: str) -> Iterator[Colour]:
    has_alpha = False  # Aseprite declares a fourth column
    for line_number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.lower().startswith("channels:"):
            has_alpha = line.lower().endswith("rgba")
        elif line and not line.lower().startswith(("gimp palette", "name:", "columns:", "#")):
            match = GPL_ENTRY_PATTERN.fullmatch(line)
            levels = [level or "" for level in match.groups()[: 3 + has_alpha]] if match else [""]
            if not match or not all(
                re.fullmatch("[0-9]{1,3}", level) and int(level) <= 255 for level in levels
            ):
                raise InputError("palette.bad_gpl_line", line=line_number, text=_make_excerpt(line))
            colour = tuple(map(int, levels))
            has_rgba_name = re.fullmatch(to_hex(colour) + "[0-9a-f]{2}", match[4] or "")
            yield parse_colour(match[4]) if has_rgba_name else colour


def _parse_css(text: str) -> Iterator[Colour]:
    """Parse CSS declarations whose values are all colours. Other text is blanked to preserve line numbers."""

    def blank_match(match: re.Match[str]) -> str:
        return " " + "\n" * match[0].count("\n")

    text = re.sub(r"/\*.*?(\*/|\Z)", blank_match, text, flags=re.DOTALL)
    if text.count("{") != text.count("}"):
        raise InputError("palette.unbalanced_braces")
    text = re.sub(r"(\A|\})[^{}]*(\{|\Z)", blank_match, text)
    return _parse_colour_list(re.sub(r"(?<![\w-])[\w-]+\s*:|;", blank_match, text))


def _parse_json(text: str) -> Iterator[Colour]:
    try:
        entries = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError("palette.json_syntax_error", line=error.lineno, column=error.colno) from error
    except (ValueError, RecursionError) as error:
        raise InputError("palette.bad_json") from error
    if isinstance(entries, dict):
        entries = entries.get("colours", entries.get("colors", list(entries.values())))
    if not isinstance(entries, list):
        raise InputError("palette.bad_json")
    for entry in entries:
        if isinstance(entry, str):
            yield parse_colour(entry)
        elif isinstance(entry, list) and len(entry) in (3, 4) and all(map(_is_level, entry)):
            yield tuple(entry)
        else:
            raise InputError("palette.bad_json")


def _is_level(value: object) -> bool:
    return type(value) is int and 0 <= value <= 255


def _make_excerpt(text: str) -> str:
    excerpt = "".join(char if char.isprintable() else " " for char in text[:30])
    return excerpt + "…" * (len(text) > 30)
