"""The page's own phrases, as template filters."""

from datetime import UTC, datetime

from flared.domain.forecasts import CLIMATOLOGY, HISTORY, SHARP, SHARP_AND_HISTORY
from flared.domain.targets import FlareClass, Window
from flared.domain.times import HOUR, format_duration

_BASES = {
    SHARP_AND_HISTORY: "magnetic fields and flare history",
    SHARP: "magnetic fields alone",
    HISTORY: "flare history alone",
    CLIMATOLOGY: "climatology alone",
}


def basis(word: str) -> str:
    return _BASES.get(word, word)


def utc(time: float, pattern: str = "%-d %b %H:%M") -> str:
    return datetime.fromtimestamp(time, UTC).strftime(pattern)


def hours(window: Window) -> str:
    if window.start % HOUR or window.end % HOUR:
        return f"{format_duration(window.start)}–{format_duration(window.end)}"
    start, end = window.start // HOUR, window.end // HOUR
    return f"{start}–{end} h" if start else f"next {end} h"


def size(flare_class: FlareClass) -> str:
    """With its decimal, as a measured class is written: ``M1.0``."""
    name = str(flare_class)
    return name if "." in name else f"{name}.0"


def tone(flare_class: FlareClass | str) -> str:
    """The letter that picks its colour."""
    return str(flare_class)[0].lower()
