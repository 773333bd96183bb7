"""The near-real-time SHARP feed: the present first, then what is missing, a few days a poll."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from flared.domain.errors import DataError
from flared.domain.sharp import CADENCE
from flared.domain.tables import SHARP, Records
from flared.domain.tai import tai_to_utc, utc_to_tai
from flared.domain.times import DAY, HOUR
from flared.plugin.sources import Delivery, Fault, SourceContext
from flared.sources.errors import retry_after
from flared.sources.jsoc.client import JsocClient
from flared.sources.jsoc.gaps import OVERLAP, Period, gaps, in_days
from flared.sources.jsoc.keywords import REQUESTED, format_tai, parse_sharp, series_name
from flared.sources.parsed import Parsed

# As far back as a forecast can look.
HISTORY = 4 * DAY
CATCH_UP_QUERIES = 4

# JSOC may fill a gap of its own later.
_POLLS_BETWEEN_REVIEWS = 30
# Searching years of records takes seconds, and the first forecast waits for the first poll.
_SEARCHED_PER_POLL = 30 * DAY


def query_sharp(client: JsocClient, period: Period, now: int, *, nrt: bool) -> Parsed:
    """Every patch, from the slot that holds the period's start to the one that holds its end."""
    start, end = tai_to_utc(utc_to_tai(period) // CADENCE * CADENCE).tolist()
    records = f"{series_name(nrt=nrt)}[][{format_tai(start)}-{format_tai(end)}]"
    parsed = parse_sharp(client.keywords(records, REQUESTED), nrt=nrt)
    times = parsed.rows["time"]
    # Records from the future go on to the store, which refuses and counts them.
    kept = times.between(start, end) | (times > now + SHARP.lead)
    return replace(parsed, records=Records(SHARP, parsed.rows[kept]))


class SharpSource:
    table = SHARP
    # Records are 58 to 79 minutes late, and an eclipse adds up to 72.
    stale_after = 3 * HOUR

    def __init__(self, context: SourceContext) -> None:
        settings = context.settings.jsoc
        self.interval = settings.poll
        self._context = context
        self._client = JsocClient(settings.url, settings.timeout)
        self._missing: deque[Period] = deque()
        self._reviewed_at: int | None = None
        self._searched_from: int | None = None

    def newest(self) -> int | None:
        return self._newest_until(self._context.now())

    def fetch(self) -> Iterator[Delivery]:
        now, before = self._context.now(), self.newest()
        wanted = Period(now - HISTORY if before is None else before - OVERLAP, now)
        present = next(in_days(wanted))
        yield from self._query(present)
        if self._reviewed_at is None:
            self._reviewed_at, self._searched_from = now, present.start
        elif present != wanted and self.newest() != before:
            self._review(Period(wanted.start, present.start))
        elif not self._missing and now - self._reviewed_at > _POLLS_BETWEEN_REVIEWS * self.interval:
            self._review(Period(now - HISTORY, present.start))
        if self._searched_from is not None:
            self._search_before(self._searched_from)
        yield from self._catch_up()

    def _search_before(self, end: int) -> None:
        """Once after each start, the whole store is searched for gaps, newest first."""
        self._missing.extend(self._lacking(Period(end - _SEARCHED_PER_POLL, end)))
        self._searched_from = self._newest_until(end - _SEARCHED_PER_POLL)

    def _review(self, period: Period) -> None:
        start = min([period.start, *(it.start for it in self._missing)])
        self._missing = deque(self._lacking(Period(start, period.end)))
        self._reviewed_at = self._context.now()

    def _lacking(self, period: Period) -> list[Period]:
        found = gaps(self._newest_until, period, self._context.now() - HISTORY)
        return [piece for gap in found for piece in in_days(gap)]

    def _catch_up(self) -> Iterator[Delivery]:
        for _ in range(min(CATCH_UP_QUERIES, len(self._missing))):
            try:
                yield from self._query(self._missing[0])
            except DataError as error:
                if retry_after(error):
                    raise
                # A day that JSOC cannot serve must hold up neither the others nor the present.
                self._missing.rotate(-1)
                yield Fault(str(error))
                return
            self._missing.popleft()

    def _query(self, period: Period) -> Iterator[Delivery]:
        return query_sharp(self._client, period, self._context.now(), nrt=True).deliveries()

    def _newest_until(self, time: int) -> int | None:
        return self._context.held.newest(SHARP, time, nrt=1)
