"""Built copies of NOAA's archived files, in the layouts of the recorded ones."""

import io
from datetime import UTC, datetime

import h5netcdf
import numpy as np

from flared.domain.times import DAY, parse_time

_XRS_EPOCH = "2000-01-01 12:00:00"


def dated(time, pattern):
    return datetime.fromtimestamp(time, UTC).strftime(pattern)


def flare_line(start, peak, end, goes_class, region="", satellite="G16"):
    times = [dated(it, "%H%M") if it else "////" for it in (start, peak, end)]
    return (
        f"1000 +     {times[0]}   {times[1]}      {times[2]}  {satellite}  5   XRA  1-8A      "
        f"{goes_class:<8}1.1E-03   {region:>4}"
    )


def events_file(day, lines=(), created=None):
    header = [
        dated(day, ":Product: %Y%m%devents.txt"),
        dated(created or day + 3 * DAY, ":Created: %Y %b %d 0357 UT"),
        dated(day, ":Date: %Y %m %d\n#  Edited Events for %Y %b %d"),
    ]
    return "\n".join([*header, "", *(lines or ["NO EVENT REPORTS."]), ""]).encode()


def summary_file(day, lines=()):
    header = dated(day, ":Product: %m%dSRS.txt\n:Issued: %Y %b %d 0030 UTC")
    spotted = ["I.  Regions with Sunspots.", "Nmbr Location  Lo  Area  Z   LL   NN Mag Type"]
    rest = ["IA. H-alpha Plages without Spots.", "None", "II. Regions Due to Return", "None", ""]
    return "\n".join([header, *spotted, *(lines or ["None"]), *rest]).encode()


def forecast_file(day, m=(30, 20, 10), x=(5, 1, 1), issued=None):
    header = dated(issued or day + 22 * 3600, ":Product: %m%dRSGA.txt\n:Issued: %Y %b %d %H%M UTC")
    chances = [
        f"Class {name}    " + "/".join(f"{it:02}" for it in percents)
        for name, percents in (("M", m), ("X", x))
    ]
    return "\n".join([header, *chances, "Proton     01/01/01", ""]).encode()


def xrs_file(day, satellite, flux, flags=0):
    """One value of ``flux`` for each minute from midnight. Flags are those of GOES-16."""
    buffer = io.BytesIO()
    with h5netcdf.File(buffer, "w") as file:
        file.dimensions = {"time": len(flux)}
        file.attrs["platform"] = f"g{satellite:02}"
        times = day - parse_time(_XRS_EPOCH) + 60.0 * np.arange(len(flux))
        time = file.create_variable("time", ("time",), data=times)
        time.attrs["units"] = f"seconds since {_XRS_EPOCH}"
        for band in ("xrsa", "xrsb"):
            file.create_variable(f"{band}_flux", ("time",), data=np.float32(flux))
            marks = np.broadcast_to(np.uint8(flags), len(flux))
            file.create_variable(f"{band}_flag", ("time",), data=marks).attrs.update(
                flag_meanings="good_data eclipse", flag_masks=[3, 1], flag_values=[0, 1]
            )
    return buffer.getvalue()
