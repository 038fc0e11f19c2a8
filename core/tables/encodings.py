"""Encoding detection. Excel saves a plain CSV in the system locale's code page."""

import io
import re
from itertools import islice

import chardet

CODE_PAGES = {
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1257": "Windows-1257",
    "cp1254": "Windows-1254",
    "cp1251": "Windows-1251",
    "cp1253": "Windows-1253",
    "cp1255": "Windows-1255",
    "cp1256": "Windows-1256",
    "cp874": "Windows-874",
    "cp932": "Shift_JIS",
    "gb18030": "GBK",
    "big5hkscs": "Big5",
    "cp949": "Windows-949",
}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", *CODE_PAGES)


def detect_encoding(data: bytes) -> str:
    """Return the most likely member of `ENCODINGS` for `data`.

    Numeric rows would outweigh the few non-ASCII letters, so chardet is given each line pattern once.
    """
    lines = (line for index, line in enumerate(io.BytesIO(data)) if index == 0 or not line.isascii())
    unique_lines = dict.fromkeys(re.sub(rb"\d[\d.]*", b"1", line) for line in islice(lines, 5_000))
    sample = re.sub(rb"[,;\t]", b" ", b"".join(unique_lines))
    result = chardet.detect(sample, include_encodings=("ascii", *ENCODINGS), compat_names=False)
    return result["encoding"] if result["encoding"] in ENCODINGS else "utf-8"  # a superset of ASCII
