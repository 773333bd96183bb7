"""NCEI's netCDF files of one-minute X-ray flux, which are on the true scale for every satellite.

sunpy's reader drops each file's own definition of good data, which differs between generations.
"""

import io
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.domain.scale import true_flux
from flared.domain.tables import FLUX, Records
from flared.domain.times import DAY, MINUTE, parse_time
from flared.sources.archives.report import Report

# A file for a whole mission holds under half of this.
MAX_MINUTES = 15_000_000

_BANDS = {"short": "xrsa", "long": "xrsb"}
_NEEDED = ("time", *(f"{band}_{it}" for band in _BANDS.values() for it in ("flux", "flag")))


def parse_xrs(body: bytes) -> Report:
    """The minutes with a good long-band flux."""
    import h5netcdf

    try:
        with h5netcdf.File(io.BytesIO(body), "r") as file:
            minutes = _minutes(file)
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise DataError(f"the netCDF file is damaged or cut short ({str(error)[:200]})") from error
    timed = minutes.dropna(subset="time")
    if timed.empty:
        raise DataError("the netCDF file has no records")
    good = timed.dropna(subset="long")
    notes = Counter({"skipped as eclipsed, bad or missing": len(minutes) - len(good)})
    day = int(timed["time"].min()) // DAY * DAY
    return Report(day, [Records(FLUX, FLUX.conform(good))], +notes, "true")


def _minutes(file: Any) -> pd.DataFrame:
    if absent := [it for it in _NEEDED if it not in file.variables]:
        raise DataError(
            f"the netCDF file has no {absent[0]}; flared reads GOES one-minute averages (avg1m)"
        )
    if any(np.prod(file[it].shape, dtype=float) > MAX_MINUTES for it in _NEEDED):
        raise DataError(f"the netCDF file is over the limit of {MAX_MINUTES:,} minutes")
    satellite = re.search(
        r"(?:\b|_)g(\d\d)", f"{file.attrs.get('platform')} {file.attrs.get('id')}"
    )
    return pd.DataFrame(
        {
            "time": _times(file["time"]),
            "satellite": int(satellite[1]) if satellite else 0,
            **{name: _good_flux(file, band) for name, band in _BANDS.items()},
        }
    )


def _times(variable: Any) -> Floats:
    """The files count no leap seconds, and neither does Unix time."""
    epoch = parse_time(str(variable.attrs["units"]).removeprefix("seconds since"))
    return np.round((epoch + _filled(variable)) / MINUTE) * MINUTE


def _good_flux(file: Any, band: str) -> Floats:
    flags = file[f"{band}_flag"]
    good = flags.attrs["flag_meanings"].split().index("good_data")
    is_good = flags[:] & flags.attrs["flag_masks"][good] == flags.attrs["flag_values"][good]
    return true_flux(np.where(is_good, _filled(file[f"{band}_flux"]), np.nan))


def _filled(variable: Any) -> Floats:
    values = variable[:]
    return np.where(values == variable.attrs.get("_FillValue"), np.nan, values)
