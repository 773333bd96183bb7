"""Tables of X-ray flux."""

import numpy as np
import pandas as pd

from flared.domain.scale import (
    SWPC_LONG_FACTOR,
    SWPC_SHORT_FACTOR,
    true_flux,
)
from flared.domain.tables import FLUX
from flared.domain.times import MINUTE
from flared.sources.files.contents import Contents
from flared.sources.files.goes import fluxes, is_old, is_scaled, satellites
from flared.sources.files.sheet import Sheet
from flared.sources.swpc.parsers import BANDS

# Which of NCEI's flags mark a bad minute: GOES 16 and later use the third for something else.
_BAD_FLAGS, _OLD_BAD_FLAGS = 0b11, 0b111
_FACTORS = {"short": SWPC_SHORT_FACTOR, "long": SWPC_LONG_FACTOR}


def read_flux(sheet: Sheet, contents: Contents) -> None:
    """A row a time, or as in SWPC's feed a row for each time and band."""
    times, satellite = sheet.times("time"), satellites(sheet)
    if sheet.has_only_days("time", times):
        rows_of_a_day = pd.concat([times, satellite, sheet.text("energy")], axis="columns")
        remedy = "the day has several rows; put the time of day here, or in a column called time"
        sheet.check("time", rows_of_a_day.duplicated() & times.notna(), remedy)
    bands = {"short": fluxes(sheet, "xrsa"), "long": fluxes(sheet, "xrsb")}
    if "energy" in sheet:
        is_long = sheet.choice("energy", {name: it == "long" for name, it in BANDS.items()})
        bands = {
            "short": bands["long"].where(is_long == 0),
            "long": bands["long"].where(is_long == 1),
        }
    scaled = is_scaled(sheet, contents, "xrsb", times)
    bad_flags = np.where(is_old(times, satellite), _OLD_BAD_FLAGS, _BAD_FLAGS)
    rows = pd.DataFrame({"time": times, "satellite": satellite.fillna(0)})
    for band, name in (("short", "xrsa"), ("long", "xrsb")):
        flags = sheet.whole_numbers(f"{name}_flag").fillna(0).astype("int64") & bad_flags
        is_bad = (flags > 0) | (sheet.whole_numbers(f"{name}_fault") > 0)
        rows[band] = true_flux(bands[band].mask(is_bad), np.where(scaled, _FACTORS[band], 1))
    rows["received_at"] = sheet.times("received_at")
    measured = rows.dropna(subset=list(bands), how="all")
    contents.note(len(rows) - len(measured), "skipped as dropouts or flagged")
    finer = (measured["time"] % MINUTE > 0).any()
    contents.note(len(measured) if finer else 0, "averaged over their minutes")
    contents.add(FLUX, _by_minute(measured) if finer or "energy" in sheet else measured)


def _by_minute(rows: pd.DataFrame) -> pd.DataFrame:
    minutes = rows.assign(time=rows["time"] // MINUTE * MINUTE)
    grouped = minutes.groupby(["time", "satellite"], as_index=False, dropna=False)
    means = grouped.agg({"short": "mean", "long": "mean", "received_at": "max"})
    return means.assign(**{it: true_flux(means[it]) for it in _FACTORS})
