"""Formats the change in file size, whether a saving or an increase."""

from ui.language import translate


def format_size(byte_count: int) -> str:
    if byte_count < 1000:
        return translate("tool.size.bytes", count=byte_count)
    return f"{byte_count / 1e3:.1f} kB" if byte_count < 999_950 else f"{byte_count / 1e6:.2f} MB"


def format_headline(before: int, after: int) -> str:
    if after == before:
        return translate("tool.saving.none")
    direction = "smaller" if after < before else "larger"
    size, percentage = format_size(abs(before - after)), _format_percentage(before, after)
    return translate(f"tool.saving.{direction}", size=size, percentage=percentage)


def format_change(before: int, after: int) -> str:
    direction = "smaller" if after <= before else "larger"
    sizes = {"before": format_size(before), "after": format_size(after)}
    return translate(f"tool.change.{direction}", percentage=_format_percentage(before, after), **sizes)


def _format_percentage(before: int, after: int) -> str:
    """Format the relative change, with one decimal where it would otherwise round to 0% or 100%."""
    fraction = abs(before - after) / before
    return f"{fraction:.1%}" if 0 < fraction < 0.01 or 0.99 < fraction < 1 else f"{fraction:.0%}"
