"""The public archives, each read one UT day at a time."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from flared.config.sources import JsocSettings, SourceSettings
from flared.domain.sharp import CADENCE
from flared.domain.tables import FLARES, FLUX, REGIONS, SHARP, SWPC_FORECASTS, Table
from flared.domain.times import DAY, Clock, parse_time
from flared.sources.archives.daily_reports import EVENTS, FORECASTS, SUMMARIES, DailyReports
from flared.sources.archives.report import Report
from flared.sources.archives.science_flux import ScienceFlux
from flared.sources.errors import NotFoundError
from flared.sources.jsoc.client import JsocClient
from flared.sources.jsoc.gaps import Period
from flared.sources.jsoc.sharp import query_sharp

# JSOC has fallen months behind after an outage. Later than this, a day without patches had none.
_LONGEST_BACKLOG = 365 * DAY


@dataclass(frozen=True)
class Archive:
    """One kind of history, and where it comes from.

    Attributes:
        first_day: There is nothing before this.
        settles_after: How long after a day's end the archive may still add to it.
        read: Gives a day's report, or raises ``NotFoundError`` or another ``DataError``.
    """

    name: str
    table: Table
    first_day: int
    settles_after: int
    read: Callable[[int], Report]
    nrt: bool = False


def catalogue(settings: SourceSettings, clock: Clock) -> dict[str, Archive]:
    """By name, in the order to fill them: the small ones first, and summaries before SHARP."""
    noaa = settings.archives
    sharp = partial(_sharp_day, settings.jsoc, clock)
    archives = [
        # An event list is written anew on each of the three mornings after its day.
        Archive("flares", FLARES, parse_time("1996-07-31"), 3 * DAY, DailyReports(EVENTS, noaa)),
        Archive("regions", REGIONS, parse_time("1996-01-01"), DAY, DailyReports(SUMMARIES, noaa)),
        Archive(
            "forecasts",
            SWPC_FORECASTS,
            parse_time("1996-01-01"),
            DAY,
            DailyReports(FORECASTS, noaa),
        ),
        # A patch is published some weeks after it has left the disk.
        Archive("sharp", SHARP, parse_time("2010-05-01"), 60 * DAY, partial(sharp, nrt=False)),
        Archive("sharp-nrt", SHARP, parse_time("2012-09-01"), DAY, partial(sharp, nrt=True), True),
        Archive("flux", FLUX, parse_time("1995-01-01"), 3 * DAY, ScienceFlux(noaa)),
    ]
    return {it.name: it for it in archives}


def chosen(names: Iterable[str], settings: SourceSettings, clock: Clock) -> list[Archive]:
    """Definitive patches bring the summaries, without which their numbers would be known early."""
    wanted = set(names)
    if "sharp" in wanted:
        wanted.add("regions")
    return [it for name, it in catalogue(settings, clock).items() if name in wanted]


def _sharp_day(settings: JsocSettings, clock: Clock, day: int, *, nrt: bool) -> Report:
    client = JsocClient(settings.url, settings.timeout)
    parsed = query_sharp(client, Period(day, day + DAY - CADENCE), int(clock()), nrt=nrt)
    if parsed.rows.empty and clock() - day < _LONGEST_BACKLOG:
        raise NotFoundError("JSOC has no records")
    return Report(day, [parsed.records], +Counter({"skipped as unreadable": parsed.skipped}))
