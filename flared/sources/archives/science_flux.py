"""Finding one day's flux among the GOES satellites' science files at NCEI."""

import re

import pandas as pd

from flared.config.sources import ArchiveSettings
from flared.domain.errors import DataError
from flared.domain.tables import FLUX, Records
from flared.domain.times import DAY, MINUTE, format_day
from flared.sources.archives.hosts import fetch
from flared.sources.archives.report import Report
from flared.sources.archives.xrs import parse_xrs
from flared.sources.errors import NotFoundError
from flared.sources.swpc.flux import NATURAL_HOLE

GOES_R = "https://data.ngdc.noaa.gov/platforms/solar-space-observing-satellites/goes/goes{}/l2/data"
GOES_8_TO_15 = (
    "https://www.ncei.noaa.gov/data/goes-space-environment-monitor/access/science/xrs/goes{:02}"
)
WHOLE_DAY_MINUTES = (DAY - NATURAL_HOLE) // MINUTE

# In order of preference, with the first and last years in which each may have files.
_SATELLITES = {
    16: (2017, 2025),
    18: (2022, 9999),
    19: (2024, 9999),
    17: (2018, 2023),
    15: (2010, 2020),
    14: (2009, 2020),
    13: (2006, 2018),
    10: (1998, 2009),
    8: (1995, 2003),
    12: (2001, 2007),
    11: (2000, 2008),
    9: (1995, 1998),
}
_FILE = re.compile(r"sci_xrsf-l2-avg1m_g\d\d_d(\d{8})_v(\d{1,4})-(\d{1,4})-(\d{1,4})\.nc")


def month_folder(satellite: int, year: str, month: str) -> str:
    tree = (GOES_R if satellite >= 16 else GOES_8_TO_15).format(satellite)
    return f"{tree}/xrsf-l2-avg1m_science/{year}/{month}/"


class ScienceFlux:
    """Reads the first satellite that has the day, and others only for what that one lacks."""

    def __init__(self, settings: ArchiveSettings) -> None:
        self._settings = settings
        self._listings: dict[int, tuple[str, dict[str, str]]] = {}

    def __call__(self, day: int) -> Report:
        year, month, day_of_month = format_day(day).split("-")
        minutes, damage = None, None
        for satellite, (first, last) in _SATELLITES.items():
            folder = month_folder(satellite, year, month)
            if not first <= int(year) <= last:
                continue
            if not (name := self._listed(satellite, folder).get(year + month + day_of_month)):
                continue
            body = fetch(self._settings, folder + name)
            try:
                minutes = pd.concat([minutes, _minutes(body, day)]).drop_duplicates("time")
            except DataError as error:
                damage = f"{name}: {error}"
                continue
            if len(minutes) >= WHOLE_DAY_MINUTES:
                return Report(day, [Records(FLUX, minutes)])
        if minutes is None:
            raise DataError(damage) if damage else NotFoundError("no satellite has a file")
        return Report(day, [Records(FLUX, minutes)], flaw=damage)

    def _listed(self, satellite: int, folder: str) -> dict[str, str]:
        """The newest version of each day's file in a folder."""
        if satellite not in self._listings or self._listings[satellite][0] != folder:
            try:
                page = fetch(self._settings, folder).decode(errors="replace")
            except NotFoundError:
                page = ""
            files = sorted(_FILE.finditer(page), key=lambda it: tuple(map(int, it.groups())))
            self._listings[satellite] = folder, {it[1]: it[0] for it in files}
        return self._listings[satellite][1]


def _minutes(body: bytes, day: int) -> pd.DataFrame:
    report = parse_xrs(body)
    if report.day != day:
        raise DataError(f"the file is that of {format_day(report.day)}")
    return report.records[0].rows
