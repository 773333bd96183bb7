"""Telling NOAA's archived files apart by their content."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from flared.sources.archives.events import parse_events
from flared.sources.archives.forecasts import parse_forecast
from flared.sources.archives.report import Report
from flared.sources.archives.summaries import parse_summary
from flared.sources.archives.xrs import parse_xrs

# Every mark lies within this many bytes of a file's start.
HEAD_BYTES = 4096

_HDF5 = rb"\A\x89HDF\r\n\x1a\n"


@dataclass(frozen=True)
class Format:
    name: str
    mark: bytes
    parse: Callable[[bytes], Report]

    def reports(self, body: bytes) -> list[Report]:
        """The file's report, or each of several that have been joined end to end."""
        parts = [body] if self.mark == _HDF5 else re.split(rb"(?i)(?=:Product:)", body)
        return [self.parse(it) for it in parts if self.is_in(it)]

    def is_in(self, body: bytes) -> bool:
        return bool(re.search(self.mark.replace(b" ", rb"\s+"), body[:HEAD_BYTES], re.IGNORECASE))


FORMATS = (
    Format("GOES one-minute netCDF", _HDF5, parse_xrs),
    Format("SWPC event report", rb":Product: \d*events|Edited Events for \d", parse_events),
    Format("SWPC region summary", rb":Product: \d*SRS|SRS Number \d", parse_summary),
    Format("SWPC issued forecast", rb":Product: \d*RSGA|SDF Number \d", parse_forecast),
)


def recognise(head: bytes) -> Format | None:
    return next((it for it in FORMATS if it.is_in(head)), None)
