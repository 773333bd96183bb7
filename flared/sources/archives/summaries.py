"""SWPC's daily solar region summary (SRS).

sunpy's reader refuses a whole summary for one line with a blank column, which some have.
"""

import re
from collections import Counter
from typing import Any

from flared.domain.errors import DataError
from flared.domain.region_numbers import noaa_number
from flared.domain.tables import REGIONS
from flared.sources.archives.report import Report, issue_day, plain_lines, records_of

# Some summaries number their sections with the digit.
_SPOTTED = re.compile(r"[I1]\. ?REGIONS WITH SUNSPOTS")
_RETURNING = re.compile(r"[I1]{2}\.")
_NO_REGION = re.compile(r"[I1]A\.|NMBR|NONE")
_REGION = re.compile(
    r"(?P<number>\d{4,5}) (?P<latitude>[NS][\d*]{2})(?P<longitude>[EW][\d*]{2,3})"
    r" (?P<carrington_longitude>\d{1,3})"
    r"(?: (?P<area>\d{1,4}) (?P<mcintosh>[A-Z]{3}) (?P<extent>\d{1,3})(?: (?P<spots>\d{1,3}))?"
    r"(?: (?P<hale>[A-Z][A-Z -]*))?)?"
)
_SIGNS = {"N": 1, "S": -1, "W": 1, "E": -1}


def parse_summary(body: bytes) -> Report:
    """The regions with spots, and the plages, at the midnight before it was issued."""
    lines = plain_lines(body)
    day = issue_day(lines, hour=0)
    first = next((number for number, it in enumerate(lines) if _SPOTTED.match(it)), None)
    if first is None:
        raise DataError("the summary has no section on regions with sunspots")
    rows: list[dict[str, Any]] = []
    notes = Counter[str]()
    for line in lines[first + 1 :]:
        if _RETURNING.match(line):
            return Report(day, [records_of(REGIONS, rows)], notes)
        if (region := _REGION.fullmatch(line)) and (row := _row(region, day))["noaa"]:
            rows.append(row)
        elif not _NO_REGION.match(line):
            notes["skipped as lines that cannot be read"] += 1
    raise DataError("the summary is cut short")


def _row(region: re.Match[str], day: int) -> dict[str, Any]:
    numbers = ("carrington_longitude", "area", "extent", "spots")
    return {
        "time": day,
        "noaa": noaa_number(int(region["number"]), day),
        **{it: _degrees(region[it]) for it in ("latitude", "longitude")},
        **{it: region[it] and float(region[it]) for it in numbers},
        **{it: "-".join((region[it] or "").title().split()) for it in ("mcintosh", "hale")},
    }


def _degrees(text: str) -> int | None:
    """Beyond 99°, SWPC prints an asterisk."""
    return None if "*" in text else _SIGNS[text[0]] * int(text[1:])
