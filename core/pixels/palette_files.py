"""A palette as text: hex codes, and the palette files of other programs."""

import json

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError

PALETTE_FORMATS = ("gpl", "hex", "css", "json")


def to_hex(colour: ArrayLike) -> str:
    """Return `colour` as #rrggbb, or as #rrggbbaa if it is not opaque."""
    code = "#" + np.asarray(colour, np.uint8).tobytes().hex()
    return code[:7] if code[7:] == "ff" else code


def write_palette(palette: ArrayLike, format: str, name: str = "Fitscope") -> str:
    """Return the text of a palette file in `format`, one of PALETTE_FORMATS.

    `palette` has shape (k, 3) or (k, 4). `name` is stored only by the "gpl" and "json" formats.
    """
    codes = [to_hex(colour) for colour in np.asarray(palette)]
    name = " ".join("".join(char if char.isprintable() else " " for char in name).split())
    if format == "hex":
        lines = codes
    elif format == "gpl":  # no alpha column, so the entry's name is its full hex code
        entries = ["{:3} {:3} {:3}\t{}".format(*bytes.fromhex(code[1:7]), code) for code in codes]
        lines = ["GIMP Palette", f"Name: {name}", "#", *entries]
    elif format == "css":
        lines = [":root {", *(f"  --colour-{number}: {code};" for number, code in enumerate(codes, 1)), "}"]
    elif format == "json":
        lines = [json.dumps({"name": name, "colours": codes}, indent=2, ensure_ascii=False)]
    else:
        raise InputError("palette.bad_format", format=format)
    return "\n".join(lines) + "\n"


def format_shares(palette: ArrayLike, fractions: ArrayLike) -> dict[str, str]:
    """Return each colour's percentage of the pixels by hex code, in descending order."""
    shares: dict[str, float] = {}
    for code, fraction in zip(map(to_hex, np.asarray(palette)), np.asarray(fractions), strict=True):
        shares[code] = shares.get(code, 0) + fraction
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    return {code: "<0.1%" if 0 < share < 0.001 else f"{share:.1%}" for code, share in ranked}
