"""Tables of SWPC's daily products: region summaries and forecasts."""

import pandas as pd

from flared.domain.tables import REGIONS, SWPC_FORECASTS
from flared.sources.files.contents import Contents
from flared.sources.files.noaa import region_numbers
from flared.sources.files.sheet import Sheet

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


def _chances(sheet: Sheet) -> dict[str, "pd.Series[float]"]:
    chances = {it: sheet.numbers(it).astype("float64").round(4) for it in CHANCES}
    for name, it in chances.items():
        sheet.check(name, (it < 0) | (it > 1), "write a probability from 0 to 1")
    return chances
