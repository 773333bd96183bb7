"""Finding one day's text report: at NCEI, or else in SWPC's own warehouse."""

import io
import tarfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from flared.config.sources import ArchiveSettings
from flared.domain.errors import DataError
from flared.domain.times import format_day
from flared.sources.archives.events import parse_events
from flared.sources.archives.forecasts import parse_forecast
from flared.sources.archives.hosts import fetch
from flared.sources.archives.report import Report
from flared.sources.archives.summaries import parse_summary
from flared.sources.download import MAX_BODY_BYTES
from flared.sources.errors import NoAnswerError, NotFoundError

NCEI = "https://www.ngdc.noaa.gov/stp/space-weather/swpc-products/daily_reports"
WAREHOUSE = "ftp://ftp.swpc.noaa.gov/pub/warehouse"

_EVENT_LINE_WIDTH = 80


class UncheckedError(NotFoundError):
    """A report is missing, but one place could not be looked in."""


@dataclass(frozen=True)
class Product:
    """One kind of report.

    Attributes:
        code: How its files' names end.
        open_year: The warehouse's folder for a year that has no tarball yet.
    """

    code: str
    ncei_folder: str
    open_year: str
    parse: Callable[[bytes], Report]


def _parse_served_events(body: bytes) -> Report:
    """As served, lines have a fixed width; a copy that somebody has saved may not."""
    report, unended = parse_events(body), body.rpartition(b"\n")[2]
    if unended[:1].isdigit() and len(unended) < _EVENT_LINE_WIDTH:
        raise DataError("the list is cut short")
    return report


EVENTS = Product("events", "solar_event_reports", "{year}_events", _parse_served_events)
SUMMARIES = Product("SRS", "solar_region_summaries", "SRS", parse_summary)
FORECASTS = Product("RSGA", "reports_solar_geophysical_activity", "RSGA", parse_forecast)


class DailyReports:
    """The warehouse comes second because many networks block FTP."""

    def __init__(self, product: Product, settings: ArchiveSettings) -> None:
        self._product = product
        self._settings = settings
        self._year = ""
        self._tarball: dict[str, bytes] | DataError | None = None
        self._has_warehouse = True

    def __call__(self, day: int) -> Report:
        year, month, day_of_month = format_day(day).split("-")
        name = f"{year}{month}{day_of_month}{self._product.code}.txt"
        try:
            folder = f"{NCEI}/{self._product.ncei_folder}/{year}/{month}"
            body = fetch(self._settings, f"{folder}/{name}")
        except NotFoundError:
            body = self._from_warehouse(year, name)
        try:
            report = self._product.parse(body)
        except DataError as error:
            raise DataError(f"{name}: {error}") from error
        if report.day != day:
            raise DataError(f"{name}: the report is that of {format_day(report.day)}")
        return replace(report, flaw=report.flaw and f"{name}: {report.flaw}")

    def _from_warehouse(self, year: str, name: str) -> bytes:
        try:
            if self._has_warehouse:
                return self._filed(year, name)
        except NoAnswerError:
            self._has_warehouse = False
        raise UncheckedError("not at NCEI, while SWPC's warehouse could not be reached")

    def _filed(self, year: str, name: str) -> bytes:
        if year != self._year:
            self._tarball, self._year = self._year_of_reports(year), year
        if self._tarball is None:
            folder = self._product.open_year.format(year=year)
            return fetch(self._settings, f"{WAREHOUSE}/{year}/{folder}/{name}")
        if isinstance(self._tarball, DataError):
            raise DataError(str(self._tarball))
        if name not in self._tarball:
            raise NotFoundError(f"{name} is not in its tarball")
        return self._tarball[name]

    def _year_of_reports(self, year: str) -> dict[str, bytes] | DataError | None:
        """A damaged tarball is remembered too, so as not to be fetched for each of its days."""
        name = f"{year}_{self._product.code}.tar.gz"
        try:
            return _unpacked(fetch(self._settings, f"{WAREHOUSE}/{year}/{name}"))
        except NotFoundError:
            return None
        except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
            return DataError(f"{name}: the tarball is damaged ({error})")


def _unpacked(tarball: bytes) -> dict[str, bytes]:
    files = {}
    with tarfile.open(fileobj=io.BytesIO(tarball), mode="r:gz") as members:
        for member in members:
            if member.offset_data + member.size > MAX_BODY_BYTES:
                raise tarfile.TarError(f"it unpacks to over {MAX_BODY_BYTES // 10**6} MB")
            if member.isfile() and (file := members.extractfile(member)):
                files[PurePosixPath(member.name).name] = file.read()
    return files
