"""Tables of SWPC's daily products, and of the periods in which the flare list is complete."""

import math

import pandas as pd

from flared.domain.scale import true_flux
from flared.domain.tables import REGIONS, SWPC_FORECASTS, Coverage
from flared.sources.files.contents import Contents
from flared.sources.files.noaa import region_numbers
from flared.sources.files.sheet import Sheet

MAX_PERIODS = 10_000

CHANCES = ("p_c", "p_m", "p_x")
# The archive's name for each of the store's columns.
REGION_COLUMNS = {
    "latitude": "lat",
    "longitude": "lon",
    "carrington_longitude": "carrington_lon",
    "area": "area",
    "extent": "extent",
    "spots": "n_spots",
}


def read_regions(sheet: Sheet, contents: Contents) -> None:
    times = sheet.times("date")
    rows = {
        "time": times,
        "noaa": region_numbers(sheet, "noaa_ar", times),
        **{name: sheet.numbers(it) for name, it in REGION_COLUMNS.items()},
        **{name: sheet.each(name, str.title, "") for name in ("mcintosh", "hale")},
        **_chances(sheet),
        "received_at": sheet.times("received_at"),
    }
    contents.add(REGIONS, pd.DataFrame(rows))


def read_swpc_forecasts(sheet: Sheet, contents: Contents) -> None:
    rows = {
        "time": sheet.times("issued"),
        "lead_day": sheet.whole_numbers("lead_day"),
        **_chances(sheet),
        "received_at": sheet.times("received_at"),
    }
    contents.add(SWPC_FORECASTS, pd.DataFrame(rows))


def read_coverage(sheet: Sheet, contents: Contents) -> None:
    if len(sheet.frame) > MAX_PERIODS:
        raise ValueError(f"it is over the limit of {MAX_PERIODS:,} periods; join those that touch")
    start, end, floor = sheet.times("start"), sheet.times("end"), sheet.numbers("min_flux")
    sheet.check("start", start.isna(), "every period needs a start")
    sheet.check("end", ~(start < end), "a period must end after it starts")
    sheet.check("min_flux", ~floor.between(0, 1, "neither"), "write it in W/m²: C1 is 1e-6")
    periods = zip(start, end, true_flux(floor), sheet.times("received_at"), strict=True)
    contents.coverage = [
        Coverage(int(first), int(last), float(flux), None if math.isnan(arrival) else int(arrival))
        for first, last, flux, arrival in periods
    ]


def _chances(sheet: Sheet) -> dict[str, "pd.Series[float]"]:
    chances = {it: sheet.numbers(it).astype("float64").round(4) for it in CHANCES}
    for name, it in chances.items():
        sheet.check(name, (it < 0) | (it > 1), "write a probability from 0 to 1")
    return chances
