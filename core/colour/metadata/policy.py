"""The metadata policy. Each field has a category, and a mode is the set of categories to keep."""

import re
from enum import Flag, auto


class Category(Flag):
    ENCODING = auto()  # valid only with the original compressed pixels, such as a gain map's parameters
    COLOUR = auto()  # valid only in the original colour space
    ORIENTATION = auto()  # valid only while the pixels are stored unrotated
    SIZE = auto()  # valid only at the original pixel size
    DISPLAY = auto()  # any other field that affects rendering, such as a panorama's projection
    DESCRIPTION = auto()  # captions, credits and other descriptive content
    PRIVATE = auto()  # a location, a device or a file path


MODES = {
    "auto": ~Category.PRIVATE,
    "keep": ~Category(0),
    "strip": ~(Category.PRIVATE | Category.DESCRIPTION),
}

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PRIVATE_NAME = re.compile(
    r"""\b(gps|geo|geo(location|tag\w*)|latitude|longitude|altitude|lat|lon|lng|(sub)?location|locality
          |city|province|country|serial|firmware|device|hostname|computer)\b
        |\b(camera|lens|drone|scanner)\ (make|manufacturer|model|info|id|name|profile\ (file)?name)\b
        |\bfile\ ?(path|name)$
        |^(make|lens|coordinates)$""",
    re.VERBOSE,
)
# A POSIX path needs a well-known root or a file suffix, since base64 text contains slashes too. Names
# exclude the delimiters of XML and JSON, so a document stays well-formed without its paths.
_PATH = re.compile(
    r"""(?<![^\s"'(=>,\[\0])
        (?: file:/++(?:[A-Za-z]:/)? | [A-Za-z]:[\\/]++ | \\\\++(?=[\w.-]++\\++\w) | ~/
          | /(?:home|Users|Volumes|mnt|media|root|private|storage|sdcard|var|tmp|srv)/
          | /(?=(?:[\w.-]++/){1,32}+[\w-]++\.[A-Za-z]) )
        (?!") (?:[^\\/:;,"<>|\r\n\0]++[\\/]++(?!"))*+
        (?:[^\\/:;,"<>|&'\r\n\0]{1,200}?\.\w{2,5}\b|[^\\\s"'<>&\0]*+)""",
    re.VERBOSE | re.ASCII,
)


def is_private_name(name: str) -> bool:
    """Return whether a free-form field `name`, such as GpsLatitude, denotes a location, device or file."""
    return bool(_PRIVATE_NAME.search(" ".join(_WORD.findall(name)).lower()))


def remove_paths(text: str) -> str:
    """Return `text` without its absolute file paths, or "" if it holds nothing else."""
    remainder = _PATH.sub("", text)
    return remainder if remainder == text or remainder.strip(" \t\r\n\0") else ""


def filter_text(value: bytes, kept: Category, encoding: str = "latin-1") -> bytes:
    """Return what `kept` allows of a caption or comment. Latin-1 preserves any ASCII-compatible bytes."""
    if Category.DESCRIPTION not in kept:
        return b""
    if Category.PRIVATE in kept:
        return value
    text = value.decode(encoding, "replace")
    filtered = remove_paths(text)
    return value if filtered == text else filtered.encode(encoding)
