"""What the parsers of NOAA's archived files share."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from flared.domain.errors import DataError
from flared.domain.tables import Coverage, Records, Table
from flared.domain.times import DAY, parse_time

_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()  # noqa: SIM905
_DATE = re.compile(r"ISSUED AT \d{4} ?Z? ON (?P<day>\d\d?) (?P<month>[A-Z]{3,9}) (?P<year>\d{4})")
_STAMP = re.compile(r":ISSUED: (?P<year>\d{4}) (?P<month>[A-Z]{3}) (?P<day>\d\d?) (?P<hour>\d\d)")


@dataclass(frozen=True)
class Report:
    """What one file holds.

    Attributes:
        day: The midnight that starts the UT day under which it is filed.
        notes: How many rows were skipped or mended, by reason.
        scale: The flux scale that it was found to be on, in words, if it has fluxes.
        flaw: Why it cannot be taken for all that there is on its day, if it cannot.
        coverage: The period in which it lists every flare.
    """

    day: int
    records: list[Records]
    notes: Counter[str] = field(default_factory=Counter)
    scale: str | None = None
    flaw: str | None = None
    coverage: Coverage | None = None


def plain_lines(body: bytes) -> list[str]:
    """The lines that are not empty, in capitals and with single spaces."""
    lines = body.decode("utf-8-sig", "replace").upper().splitlines()
    return [" ".join(words) for line in lines if (words := line.split())]


def dates(pattern: re.Pattern[str], lines: Iterable[str]) -> list[int]:
    """The real dates among the matches of a pattern with the groups year, month and day."""
    return list(filter(None, map(_midnight, filter(None, map(pattern.search, lines)))))


def issue_day(lines: list[str], hour: int) -> int:
    """The day of a bulletin that is due at an hour. A late copy may be stamped past midnight."""
    stamps = [(_midnight(it), int(it["hour"])) for it in filter(None, map(_STAMP.match, lines))]
    stamped = [day - DAY * (issued < hour - 12) for day, issued in stamps if day]
    return only_day(stamped or dates(_DATE, lines))


def only_day(days: list[int]) -> int:
    if not days:
        raise DataError("the report has no date")
    if len(set(days)) > 1:
        raise DataError("the report has several dates, and no :Product: line between them")
    return days[0]


def records_of(table: Table, rows: list[dict[str, Any]]) -> Records:
    return Records(table, table.conform(pd.DataFrame(rows, columns=list(table.dtypes))))


def _midnight(date: re.Match[str]) -> int | None:
    with suppress(ValueError):
        name = date["month"]
        month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
        return parse_time(f"{date['year']}-{month:02}-{date['day']:0>2}")
    return None
