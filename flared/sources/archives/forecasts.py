"""SWPC's daily report of solar and geophysical activity (RSGA), for its flare probabilities."""

import re

from flared.domain.errors import DataError
from flared.domain.tables import SWPC_FORECASTS
from flared.domain.targets import SWPC_ISSUE_HOUR
from flared.domain.times import HOUR
from flared.sources.archives.report import Report, issue_day, plain_lines, records_of

_PERCENT = r"(100|\d\d?)"
_CHANCES = re.compile(rf"CLASS ([MX]) {_PERCENT} ?/ ?{_PERCENT} ?/ ?{_PERCENT}")


def parse_forecast(body: bytes) -> Report:
    """The chances of an M and of an X flare on each of the next three UT days."""
    lines = plain_lines(body)
    day = issue_day(lines, SWPC_ISSUE_HOUR)
    # The text goes on after the chances, so a last line that looks like them has been cut.
    found = filter(None, map(_CHANCES.fullmatch, lines[:-1]))
    percents = {f"p_{it[1].lower()}": it.groups()[1:] for it in found}
    if len(percents) < 2:
        raise DataError("the report lacks its three-day probabilities for class M and class X")
    rows = [
        {
            "time": day + SWPC_ISSUE_HOUR * HOUR,
            "lead_day": lead_day,
            **{name: int(it[lead_day - 1]) / 100 for name, it in percents.items()},
        }
        for lead_day in (1, 2, 3)
    ]
    return Report(day, [records_of(SWPC_FORECASTS, rows)])
