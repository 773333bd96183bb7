"""The feeds that are one file each."""

from collections.abc import Callable, Iterator

from flared.domain.tables import FLARE_REGIONS, REGIONS, SWPC_FORECASTS, Table
from flared.domain.times import DAY
from flared.plugin.sources import Delivery, Source, SourceContext
from flared.sources.parsed import Parsed
from flared.sources.swpc.file import SwpcFile
from flared.sources.swpc.parsers import parse_events, parse_probabilities, parse_regions

EVENTS_PATH = "edited_events.json"
REGIONS_PATH = "solar_regions.json"
PROBABILITIES_PATH = "solar_probabilities.json"


class ReportSource:
    def __init__(
        self,
        context: SourceContext,
        path: str,
        parse: Callable[[bytes], Parsed],
        table: Table,
        stale_after: int,
    ) -> None:
        self.table = table
        self.interval = context.settings.swpc.poll
        self.stale_after = stale_after
        self._context = context
        self._file = SwpcFile(context, path, parse)

    def fetch(self) -> Iterator[Delivery]:
        yield from self._file.read()

    def newest(self) -> int | None:
        now = self._context.now()
        held = self._context.held.newest(self.table, now)
        return max(held or 0, self._file.newest_stamp(now)) or None


def flare_regions(context: SourceContext) -> Source:
    # People edit this list, and can be days behind.
    return ReportSource(context, EVENTS_PATH, parse_events, FLARE_REGIONS, 5 * DAY)


def regions(context: SourceContext) -> Source:
    return ReportSource(context, REGIONS_PATH, parse_regions, REGIONS, 2 * DAY)


def probabilities(context: SourceContext) -> Source:
    return ReportSource(context, PROBABILITIES_PATH, parse_probabilities, SWPC_FORECASTS, 2 * DAY)
