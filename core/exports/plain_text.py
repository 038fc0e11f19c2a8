"""A step's arithmetic as plain text, for the exports, which do not typeset it."""

import re

from ..board.renderer import Arithmetic, Equation
from ..board.scene import join_sentences


def prevent_vector_breaks(text: str) -> str:
    """Return `text` with no-break spaces between the entries of its vectors."""
    return re.sub(r"(?<=\w), (?=[−\d…][^()]*\))", ",\N{NO-BREAK SPACE}", text)


def join_arithmetic(arithmetic: Arithmetic, language: str) -> str:
    """Return the items as running text, with a full stop after each equation."""
    full_stop = "。" if language == "ja" else "."
    sentences = [item.text + full_stop if isinstance(item, Equation) else item for item in arithmetic]
    return join_sentences(sentences, language)
