"""The flare list, and how far it is known to be complete."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from flared.domain.tables import COVERAGE_GRACE, FLARES, FLUX, Coverage, Records
from flared.domain.times import DAY
from flared.plugin.sources import Delivery, SourceContext
from flared.sources.parsed import Parsed
from flared.sources.swpc.file import SwpcFile
from flared.sources.swpc.flux import SATELLITES, SPANS, FluxSource, flux_path
from flared.sources.swpc.parsers import parse_flares, parse_flux

LIST_PATH = "goes/primary/xray-flares-7-day.json"
LATEST_PATH = "goes/primary/xray-flares-latest.json"
LIST_SPAN = 7 * DAY


class FlareSource:
    """A list with no new flare may mean a quiet Sun or a frozen feed.

    So the list counts as complete up to the newest sign that SWPC's pipeline is alive: the time on
    ``latest``, a flare, or a minute of flux. That time is also the feed's health.
    """

    table = FLARES
    stale_after = COVERAGE_GRACE

    def __init__(self, context: SourceContext) -> None:
        self.interval = context.settings.swpc.poll
        self._context = context
        self._list = SwpcFile(context, LIST_PATH, parse_flares)
        self._latest = SwpcFile(context, LATEST_PATH, self._parse_latest)
        self._starting = True

    def newest(self) -> int | None:
        ends = self._context.held.coverage()["end"]
        return int(ends.max()) if len(ends) else None

    def fetch(self) -> Iterator[Delivery]:
        has_list = yield from self._list.read()
        yield from self._latest.read()
        if not has_list:
            return
        now = self._context.now()
        end = max(
            self._list.newest_stamp(now),
            self._latest.newest_stamp(now),
            self._context.held.newest(FLUX, now) or 0,
        )
        if self._starting and now - end > FluxSource.stale_after:
            end = max(end, self._newest_flux_upstream())
        self._starting = False
        # ``end`` is never after now, and the list reaches no further back than a week from now.
        if end > now - LIST_SPAN:
            yield Coverage(now - LIST_SPAN, end)

    def _parse_latest(self, body: bytes) -> Parsed:
        """Once the list has a flare with its end, the two files must not revise each other."""
        parsed = parse_flares(body)
        if self._list.last is None:
            return parsed
        ended = self._list.last.rows.dropna(subset=["start", "end"])
        unlisted = parsed.rows[~parsed.rows["start"].isin(ended["start"])]
        return replace(parsed, records=Records(FLARES, unlisted))

    def _newest_flux_upstream(self) -> int:
        """At the start the flux feed may not have stored anything yet, so look for ourselves."""
        for size, satellite in product(SPANS, SATELLITES):
            file = SwpcFile(self._context, flux_path(satellite, size), parse_flux)
            list(file.read())
            if file.last or file.silent:
                return file.newest_stamp(self._context.now())
        return 0
