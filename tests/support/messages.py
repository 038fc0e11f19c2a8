"""Matching of rendered text against the message catalogue."""

import re
from string import Formatter

from core.text import load_catalogue


def match_message(key, language="en", **values):
    """Return a pattern for the rendered message `key`. A placeholder not in `values` is a wildcard."""
    namespace, _, name = key.partition(".")
    pattern = ""
    for literal, field, _, _ in Formatter().parse(load_catalogue(namespace, language)[name]):
        # `escape_markdown` adds a word joiner after a colon, and Markdown removes the markers of bold text.
        pattern += re.escape(literal).replace(":", ":\u2060?").replace(r"\*\*", r"(?:\*\*)?")
        if field:
            pattern += re.escape(str(values[field])) if field in values else ".+"
    return re.compile(pattern)
