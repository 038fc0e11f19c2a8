"""Metadata filter for the header comments of PBM, PGM and PPM files."""

import re

from .context import FilterContext
from .policy import filter_text

_COMMENT = rb"#([^\r\n]*+)"
_HEADER_FIELD = rb"(?:\s|#[^\r\n]*+)++\d++"


def filter_file(data: bytes, context: FilterContext) -> bytes:
    def filter_comment(match: re.Match[bytes]) -> bytes:
        text = filter_text(match[1], context.kept)
        return b"#" + text if text or not match[1] else b""

    header = re.match(rb"P[14](?:%b){2}|P[2356](?:%b){3}" % (_HEADER_FIELD, _HEADER_FIELD), data)
    return re.sub(_COMMENT, filter_comment, header[0]) + data[header.end() :] if header else data
