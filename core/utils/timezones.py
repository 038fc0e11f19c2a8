"""Time zone names, validated for the table reader and the sales forecast alike."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from ..errors import InputError


def get_timezone(name: str) -> ZoneInfo:
    """Return the IANA time zone called `name`, such as "America/Los_Angeles"."""
    try:
        return ZoneInfo(name)
    except KeyError, OSError, TypeError, ValueError:
        raise InputError("table.unknown_timezone", name=str(name)[:60]) from None


@cache
def list_timezones() -> list[str]:
    return sorted(available_timezones())
