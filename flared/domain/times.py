"""Inside flared a time is Unix seconds (UTC) and a duration is seconds."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], float]

MINUTE = 60
HOUR = 3600
DAY = 86400

_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": 1}
_TERM = r"(\d+(?:\.\d+)?)\s*([dhms])\s*"


def parse_duration(text: str) -> int:
    """Seconds in a duration such as ``12m``, ``1.5h`` or ``1d12h``."""
    spelling = text.strip().lower()
    if not re.fullmatch(f"(?:{_TERM})+", spelling):
        raise ValueError("write a duration with a unit (s, m, h or d), such as 90s or 12m")
    seconds = sum(float(count) * _UNITS[unit] for count, unit in re.findall(_TERM, spelling))
    if seconds > 36500 * DAY:
        raise ValueError("use a duration of at most 36500d")
    return round(seconds)


def parse_interval(text: str) -> int:
    if (seconds := parse_duration(text)) < 1:
        raise ValueError("use an interval of 1s or more")
    return seconds


def format_duration(seconds: int) -> str:
    """The duration in the largest of hours, minutes and seconds that keeps it whole."""
    unit = next(unit for unit in "hms" if seconds % _UNITS[unit] == 0)
    return f"{seconds // _UNITS[unit]}{unit}"


def parse_time(text: str) -> int:
    """An ISO 8601 date or time, taken as UTC unless it names a zone."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError("write a time as 2013-10-28 or 2013-10-28T22:00:00Z") from None
    if not 1971 <= moment.year <= 2200:
        raise ValueError("use a time from the years 1971 to 2200")
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def format_time(time: float) -> str:
    """ISO 8601 with ``Z``."""
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def format_day(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d")
