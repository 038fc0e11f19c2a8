"""Command-line argument parsing."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError
from ...pixels.palette_files import PALETTE_FORMATS
from ...text import LANGUAGES, translate
from ...utils.version import get_version
from ..clustering.palette_selection import STARTS
from ..formats.writers import FORMATS
from ..kernels.spaces import SPACES
from ..mapping.remap import PATTERNS
from ..metadata.policy import MODES
from ..options import Options
from ..palettes import BUILT_IN, Colours, parse_colour, parse_palette, read_palette
from .search import get_file_id, get_format_by_suffix

BYTES_PER_UNIT = {"": 1, "k": 1000, "m": 1000**2, "ki": 1024, "mi": 1024**2}


def parse_arguments(argv: Sequence[str] | None, prog: str) -> argparse.Namespace:
    language_parser = argparse.ArgumentParser(prog, add_help=False, allow_abbrev=False)
    language_parser.add_argument("--lang", choices=LANGUAGES, default="en")
    language = language_parser.parse_known_args(argv)[0].lang

    def translate_help(name: str) -> str:
        return translate(f"command.help.{name}", language, palettes=", ".join(BUILT_IN))

    parser = argparse.ArgumentParser(
        prog,
        description=translate_help("about"),
        epilog=translate_help("exit"),
        add_help=False,
        allow_abbrev=False,
    )

    def add_argument(*flags: str, **kwargs: object) -> None:
        group.add_argument(*flags, help=translate_help(flags[-1].lstrip("-").replace("-", "_")), **kwargs)  # type: ignore[arg-type]

    group = parser.add_argument_group(translate_help("group_files"))
    add_argument("inputs", nargs="+", metavar="IN")
    add_argument("-o", "--output", metavar="OUT")
    add_argument("--format", choices=FORMATS, type=str.lower)
    add_argument("--matte", default="#ffffff", metavar="COLOUR")
    add_argument("--metadata", choices=MODES, default=Options.metadata)
    add_argument("--save-palette", choices=PALETTE_FORMATS, action="append", default=[])
    add_argument("-f", "--force", action="store_true")
    add_argument("-u", "--update", action="store_true")
    add_argument("-n", "--dry-run", action="store_true")
    group = parser.add_argument_group(translate_help("group_size"))
    add_argument("--max-width", type=int, metavar="PIXELS")
    add_argument("--max-height", type=int, metavar="PIXELS")
    add_argument("--scale", type=int, default=1, metavar="N")
    group = parser.add_argument_group(translate_help("group_smaller"))
    add_argument("--looks", type=float, metavar="N")
    add_argument("--max-size", metavar="SIZE")
    group = parser.add_argument_group(translate_help("group_colours"))
    add_argument("-k", "--colours", type=int, metavar="K")
    add_argument("--quality", type=float, metavar="DB")
    add_argument("--lock", action="append", default=[], metavar="COLOURS")
    add_argument("--palette")
    add_argument("--share-palette", action="store_true")
    group = parser.add_argument_group(translate_help("group_method"))
    add_argument("--dither", choices=("none", *PATTERNS))
    add_argument("--strength", type=float, metavar="S")
    add_argument("--space", choices=SPACES)
    add_argument("--start", choices=STARTS, default=Options.start)
    add_argument("--seed", type=int, default=Options.seed, metavar="N")
    group = parser.add_argument_group(translate_help("group_general"))
    add_argument("-j", "--jobs", type=int, metavar="N")
    add_argument("-q", "--quiet", action="store_true")
    add_argument("--lang", choices=LANGUAGES, default="en")
    add_argument("--version", action="version", version=f"fitscope {get_version()}")
    add_argument("-h", "--help", action="help")
    return parser.parse_intermixed_args(argv)


def build_options(arguments: argparse.Namespace) -> Options:
    if arguments.jobs is not None and arguments.jobs < 1:
        raise InputError("command.bad_jobs")
    if arguments.palette is not None and arguments.colours is not None:
        raise InputError("command.k_with_palette")
    output_format = get_format_by_suffix(arguments.output or "")
    # Either --dither or --strength enables dithering.
    pattern = arguments.dither or ("none" if arguments.strength is None else Options.pattern)
    strength = 1.0 if arguments.strength is None else arguments.strength
    return Options(
        k=arguments.colours,
        dither=0.0 if pattern == "none" else strength,
        pattern=Options.pattern if pattern == "none" else pattern,
        space=arguments.space,
        locked=tuple(colour for text in arguments.lock for colour in _resolve_palette(text)),
        palette=None if arguments.palette is None else _resolve_palette(arguments.palette),
        share_palette=arguments.share_palette,
        quality=arguments.quality,
        max_bytes=None if arguments.max_size is None else _parse_byte_count(arguments.max_size),
        format=arguments.format or (output_format if output_format in FORMATS else Options.format),
        matte=parse_colour(arguments.matte),
        start=arguments.start,
        seed=arguments.seed,
        looks=arguments.looks,
        max_width=arguments.max_width,
        max_height=arguments.max_height,
        scale=arguments.scale,
        metadata=arguments.metadata,
    )


def get_palette_paths(arguments: argparse.Namespace) -> list[Path]:
    return [Path(text) for text in (*arguments.lock, arguments.palette) if text and get_file_id(text)]


def _resolve_palette(text: str) -> Colours:
    """Return the colours for `text`, which is a built-in palette's name, a colour list or a file path."""
    if text in BUILT_IN:
        return BUILT_IN[text]
    try:
        return parse_palette(text)
    except InputError:
        if not text or re.match(r"#|[0-9a-fA-F]{6}[ ,]", text):
            raise
    try:
        return read_palette(text)
    except InputError as error:
        if error.code == "image.missing":
            raise InputError("command.no_palette", text=text, palettes=", ".join(BUILT_IN)) from None
        raise


def _parse_byte_count(text: str) -> int:
    match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *([km]i?|)b?", text.strip().lower())
    if not match:
        raise InputError("command.bad_size", text=text)
    return int(round(float(match[1]) * BYTES_PER_UNIT[match[2]], 3))
