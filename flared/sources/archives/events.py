"""SWPC's daily list of edited events, for its X-ray flares."""

import math
import re
from collections import Counter
from typing import Any

import pandas as pd

from flared.domain.flare_identity import plausible_peaks
from flared.domain.region_numbers import noaa_number
from flared.domain.scale import (
    FIRST_TRUE_SCALE_SATELLITE,
    SWPC_LONG_FACTOR,
    TRUE_SCALE_SINCE,
    true_flux,
)
from flared.domain.tables import FLARE_REGIONS, FLARES, Coverage, Records
from flared.domain.targets import FlareClass
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.sources.archives.report import Report, dates, only_day, plain_lines

# A later time is a mistyped one, and not tomorrow's.
_LONGEST_FLARE = 18 * HOUR
# From region 11000 on, a shorter number has been cut, and has not just lost its zeros.
_FOUR_DIGITS_SINCE = parse_time("2009-01-01")

_HEADINGS = ("#", ":", "PREPARED BY", "EDITED EVENTS", "EVENT ", "---")
_DATE = re.compile(r":DATE: (?P<year>\d{4}) (?P<month>\d\d) (?P<day>\d\d)")
# Lists from before May 1998 have only this.
_TITLE = re.compile(r"EDITED EVENTS FOR (?P<year>\d{4}) (?P<month>[A-Z]{3}) (?P<day>\d\d?)")
_CREATED = re.compile(r":CREATED: (?P<year>\d{4}) (?P<month>[A-Z]{3}) (?P<day>\d\d?)")
_TIME = r"[ABU]?([\d/]{4})"
_EVENT = re.compile(
    rf"\d+ ?\+? {_TIME} {_TIME} {_TIME} (?P<observatory>\S+) (?:\S )?(?P<type>[A-Z]{{3}})\b"
)
_PARTICULARS = re.compile(
    r" 1-8A (?P<class>[ABCMX]\d\.\d|X\d\d\.?\d?)(?: \d*[^\d ]\S*)*(?: (?P<region>\d{1,5}))?"
)
_NO_EVENTS = "NO EVENT REPORTS"

_UNREAD = "skipped as X-ray events that cannot be read"
_STRAY = "skipped as stray lines"
_MENDED = "given a peak midway, for a missing or impossible one"


def parse_events(body: bytes) -> Report:
    """The flares that began on one day, and their regions."""
    lines = plain_lines(body)
    day = only_day(dates(_DATE, lines) or dates(_TITLE, lines))
    entries = [it for it in lines if not it.startswith(_HEADINGS)]
    rows, notes = [], Counter[str]()
    for line in entries:
        event = _EVENT.match(line)
        if "XRA" in line or "1-8A" in line:
            if event and (row := _flare(event, day)):
                rows.append(row)
            else:
                notes[_UNREAD] += 1
        elif not event and not line.startswith(_NO_EVENTS):
            notes[_STRAY] += 1

    flares = pd.DataFrame(rows, columns=["start", "peak", "end", "flux", "factor", "noaa"])
    flares = flares.astype(float)
    peak = plausible_peaks(flares["start"], flares["peak"], flares["end"])
    notes[_MENDED] = int((peak != flares["peak"]).sum())
    flares = flares.assign(time=peak, peak=peak, flux=true_flux(flares["flux"], flares["factor"]))
    records = [
        Records(FLARES, FLARES.conform(flares)),
        Records(FLARE_REGIONS, FLARE_REGIONS.conform(flares.dropna(subset="noaa"))),
    ]
    flaw = _flaw(entries, notes[_UNREAD], is_early=day in dates(_CREATED, lines))
    coverage = None if flaw else Coverage(day, day + DAY)
    return Report(day, records, +notes, _scale(flares["factor"]), flaw, coverage)


def _flare(event: re.Match[str], day: int) -> dict[str, Any] | None:
    particulars = _PARTICULARS.fullmatch(event.string, event.end())
    start, peak, end = map(_time_of_day, event.group(1, 2, 3))
    first = peak if math.isnan(start) else start
    if not particulars or math.isnan(first) or not float(particulars["class"][1:]):
        return None
    region = particulars["region"]
    if region and len(region) < 4 and day >= _FOUR_DIGITS_SINCE:
        return None
    return {
        "start": day + start,
        "peak": day + _following(first, peak),
        "end": day + _following(first, end),
        "flux": FlareClass.parse(particulars["class"]).flux,
        "factor": _scale_factor(event["observatory"], day),
        "noaa": region and noaa_number(int(region), day),
    }


def _time_of_day(text: str) -> float:
    if not re.fullmatch(r"([01]\d|2[0-3])[0-5]\d|2400", text):
        return math.nan
    return int(text[:2]) * HOUR + int(text[2:]) * MINUTE


def _following(first: float, time_of_day: float) -> float:
    """An event is filed under the day on which it began, and may run past midnight."""
    later = (time_of_day - first) % DAY
    return first + later if later <= _LONGEST_FLARE else math.nan


def _scale_factor(observatory: str, day: int) -> float:
    """By the satellite, as the two generations overlapped; by the date only if none is named."""
    satellite = re.fullmatch(r"GO?(\d\d?)", observatory)
    if satellite:
        return 1.0 if int(satellite[1]) >= FIRST_TRUE_SCALE_SATELLITE else SWPC_LONG_FACTOR
    return 1.0 if day >= TRUE_SCALE_SINCE else SWPC_LONG_FACTOR


def _scale(factors: "pd.Series[float]") -> str | None:
    words = {1.0: "true", SWPC_LONG_FACTOR: "swpc_scaled"}
    return " and ".join(words[it] for it in sorted(set(factors))) or None


def _flaw(entries: list[str], unread: int, *, is_early: bool) -> str | None:
    if is_early:
        return "the list was written before its day had ended"
    if unread:
        return "the list has X-ray events that cannot be read"
    listed = [it for it in entries if it[0].isdigit() or it.startswith(_NO_EVENTS)]
    if not listed or not (_EVENT.match(listed[-1]) or listed[-1].startswith(_NO_EVENTS)):
        return "the list is cut short"
    return None
