"""Formats a result's size, quality and notes for display."""

from collections.abc import Iterable

from core.board.scene import join_sentences
from core.utils.note import Note
from ui.language import get_language, translate

from .conversion import ResultSummary


def format_sizes(before: int, after: int) -> str:
    return translate("colour.bytes", before=before, after=after, share=after / before)


def format_quality(summary: ResultSummary) -> str:
    kind = "exact" if summary.is_exact else "quality" if summary.error else "converted"
    if not len(summary.palette):
        kind += "_no_palette"
    return translate(f"colour.outcome.{kind}", count=len(summary.palette), quality=summary.quality)


def format_notes(notes: Iterable[Note]) -> str:
    return join_sentences([note.sentence(get_language()) for note in notes], get_language())
