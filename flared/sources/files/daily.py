"""Tables of SWPC's daily products, and of the periods in which the flare list is complete."""

import math

import pandas as pd

from flared.domain.scale import true_flux
from flared.domain.tables import REGIONS, SWPC_FORECASTS, Coverage
from flared.sources.files.columns import Columns
from flared.sources.files.contents import Contents
from flared.sources.files.noaa import region_numbers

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


def read_regions(columns: Columns, contents: Contents) -> None:
    times = columns.times("date")
    rows = {
        "time": times,
        "noaa": region_numbers(columns, "noaa_ar", times),
        **{name: columns.numbers(it) for name, it in REGION_COLUMNS.items()},
        **{name: columns.each(name, str.title, "") for name in ("mcintosh", "hale")},
        **_chances(columns),
        "received_at": columns.times("received_at"),
    }
    contents.add(REGIONS, pd.DataFrame(rows))


def read_swpc_forecasts(columns: Columns, contents: Contents) -> None:
    rows = {
        "time": columns.times("issued"),
        "lead_day": columns.whole_numbers("lead_day"),
        **_chances(columns),
        "received_at": columns.times("received_at"),
    }
    contents.add(SWPC_FORECASTS, pd.DataFrame(rows))


def read_coverage(columns: Columns, contents: Contents) -> None:
    if len(columns.frame) > MAX_PERIODS:
        raise ValueError(f"it is over the limit of {MAX_PERIODS:,} periods; join those that touch")
    start, end, floor = columns.times("start"), columns.times("end"), columns.numbers("min_flux")
    columns.check("start", start.isna(), "every period needs a start")
    columns.check("end", ~(start < end), "a period must end after it starts")
    columns.check("min_flux", ~floor.between(0, 1, "neither"), "write it in W/m²: C1 is 1e-6")
    periods = zip(start, end, true_flux(floor), columns.times("received_at"), strict=True)
    contents.coverage = [
        Coverage(int(first), int(last), float(flux), None if math.isnan(arrival) else int(arrival))
        for first, last, flux, arrival in periods
    ]


def _chances(columns: Columns) -> dict[str, "pd.Series[float]"]:
    chances = {it: columns.numbers(it).astype("float64").round(4) for it in CHANCES}
    for name, it in chances.items():
        columns.check(name, (it < 0) | (it > 1), "write a probability from 0 to 1")
    return chances
