"""Dates and times as people write them."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

import pandas as pd

from flared.domain.tai import tai_to_utc
from flared.sources.files.conventions import DateOrder

EPOCH = pd.Timestamp(0, tz="UTC")

_CLOCK = r"(?:\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|\d{4})(?: ?[APap][Mm])?(?: ?(?:Z|[-+]\d\d:?\d\d))?"
# A date whose order must be found out.
UNORDERED = r"^(\d\d?[-./]\d\d?[-./](?:\d{4}|\d\d))(?:\D.*)?$"

_SCALE = r"(?i)[ _]?(?:UTC?|GMT|TAI)$|_Z$"
_YEAR_FIRST = r"\d{4}(?:[-./]\d\d?[-./]\d|\d{4})"
# Taken for a number, 0105 loses its first zero.
_CLOCK_AS_A_NUMBER = r"^(\d{1,4})(?:[.,]0)?$"
# As pandas writes JSON, from 1995 on. No date in digits starts like this and is as long.
_MILLISECONDS = r"(?:[89]|1\d)\d{11}(?:\.0)?"
_SPELT = (
    r"^(?:[A-Za-z]{3,9},? )??(?P<date>[A-Za-z\d]{1,9}[-./ ]{1,2}[A-Za-z\d]{1,9}[-./, ]{1,2}\d{1,4})"
    rf"(?:[ T,]{{1,3}}(?P<clock>{_CLOCK}))?$"
)
_ORDERS: dict[DateOrder, tuple[str, ...]] = {
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
    "year-first": ("%y %m %d",),
}
_PLAIN = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y")


def parse_times(words: "pd.Series[str]", order: DateOrder) -> "pd.Series[pd.Timestamp]":
    """What the clock read, taken as UTC unless it has an offset. NaT for what is not a time."""
    words = words.str.replace(_SCALE, "", regex=True).str.replace("_", " ")
    iso = words.where(words.str.match(_YEAR_FIRST))
    times = pd.to_datetime(iso, utc=True, errors="coerce", format="ISO8601").dt.as_unit("s")
    spelt = words[times.isna()].str.extract(_SPELT).dropna(subset="date")
    days = spelt["date"].map({it: _iso_date(it, order) for it in spelt["date"].unique()})
    rewritten = days.astype("str") + " " + spelt["clock"].fillna("00:00")
    others = pd.to_datetime(rewritten, utc=True, errors="coerce", format="mixed")
    counts = words[words.str.fullmatch(_MILLISECONDS)].astype("float64")
    counted = pd.to_datetime(counts, unit="ms", utc=True)
    return times.fillna(others.dt.as_unit("s")).fillna(counted.dt.as_unit("s"))


def are_clocks(words: "pd.Series[str]") -> bool:
    """Whether all are times of day. Numbers of two digits alone may as well be hours."""
    is_clock = words.str.fullmatch(_CLOCK) | words.str.fullmatch(_CLOCK_AS_A_NUMBER)
    return bool(is_clock.all() and words.str.match(r"\d{3}|\d+:").any())


def on_first_day(clocks: "pd.Series[str]") -> "pd.Series[str]":
    """Times of day as times that ``parse_times`` reads as seconds since midnight."""
    digits = clocks.str.extract(_CLOCK_AS_A_NUMBER, expand=False).str.zfill(4)
    return "1970-01-01 " + digits.fillna(clocks)


def from_tai(seconds: "pd.Series[float]", in_tai: "pd.Series[bool]") -> "pd.Series[float]":
    return seconds.mask(in_tai, pd.Series(tai_to_utc(seconds.fillna(0)), seconds.index, float))


def possible_orders(dates: Collection[str]) -> list[DateOrder]:
    """The orders that read the most of some ``UNORDERED`` dates, each with its own result."""
    readings = {order: tuple(_iso_date(it, order) for it in dates) for order in _ORDERS}
    fewest = min(it.count(None) for it in readings.values())
    best = [order for order, it in readings.items() if it.count(None) == fewest]
    # Where dates are written with points, the day comes first.
    if len({readings[it] for it in best}) == 1 or all("." in it for it in dates):
        return best[:1]
    return best


def _iso_date(text: str, order: DateOrder) -> str | None:
    parts = (it[:3] if it.isalpha() else it for it in re.split(r"[-./, ]+", text))
    plain = " ".join(parts)
    for spelling in (*_ORDERS[order], *_PLAIN):
        with suppress(ValueError):
            return datetime.strptime(plain, spelling).date().isoformat()  # noqa: DTZ007
    return None
