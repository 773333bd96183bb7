"""Tables of X-ray flux and of flares, brought to the true scale."""

import numpy as np
import pandas as pd

from flared.domain.flare_identity import plausible_peaks
from flared.domain.scale import (
    FIRST_TRUE_SCALE_SATELLITE,
    SWPC_LONG_FACTOR,
    SWPC_SHORT_FACTOR,
    TRUE_SCALE_SINCE,
    true_flux,
)
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX
from flared.domain.targets import FlareClass
from flared.domain.times import DAY, MINUTE
from flared.sources.files.contents import Contents
from flared.sources.files.conventions import Scale
from flared.sources.files.noaa import region_numbers
from flared.sources.files.sheet import Sheet
from flared.sources.swpc.parsers import BANDS

# An X1000.
_IMPOSSIBLE_FLUX = 0.1
# Names that only one source uses: HEK, NCEI's old operational files, and its science catalogue.
_SCALE_BY_HEADING: dict[str, Scale] = {
    "fl_goescls": "swpc_scaled",
    "b_avg": "swpc_scaled",
    "xrsb_irrad": "true",
}
# Which of NCEI's flags mark a bad minute: GOES 16 and later use the third for something else.
_BAD_FLAGS, _OLD_BAD_FLAGS = 0b11, 0b111
_FACTORS = {"short": SWPC_SHORT_FACTOR, "long": SWPC_LONG_FACTOR}


def read_flux(sheet: Sheet, contents: Contents) -> None:
    """A row a time, or as in SWPC's feed a row for each time and band."""
    times, satellite = sheet.times("time"), _satellite(sheet)
    bands = {"short": _flux(sheet, "xrsa"), "long": _flux(sheet, "xrsb")}
    if "energy" in sheet:
        is_long = sheet.choice("energy", {name: it == "long" for name, it in BANDS.items()})
        bands = {
            "short": bands["long"].where(is_long == 0),
            "long": bands["long"].where(is_long == 1),
        }
    scaled = _is_scaled(sheet, contents, "xrsb", times)
    bad_flags = np.where(_is_old(times, satellite), _OLD_BAD_FLAGS, _BAD_FLAGS)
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


def read_flares(sheet: Sheet, contents: Contents) -> None:
    start = sheet.times("start")
    given_peak, end = (_following(sheet, it, start) for it in ("peak", "end"))
    # An export says which flare each row is, and holds what the store held.
    exported = "first_peak" in sheet
    peak = given_peak if exported else plausible_peaks(start, given_peak, end)
    listed = _flux(sheet, "peak_flux")
    listed = listed.where(listed > 0).fillna(sheet.each("goes_class", _class_flux, np.nan))
    by_others = (sheet.text("frm_name").str.upper() != "SWPC") & ("frm_name" in sheet)
    contents.note(by_others.sum(), "skipped as reported by others than SWPC")
    contents.note((listed.isna() & ~by_others).sum(), "skipped without a class")
    kept = listed.notna() & ~by_others
    mended = kept & peak.notna() & (peak != given_peak)
    contents.note(mended.sum(), "given a peak midway, for a missing or impossible one")

    strength = "goes_class" if "goes_class" in sheet else "peak_flux"
    scaled = _is_scaled(sheet, contents, strength, peak.where(kept))
    rows = pd.DataFrame(
        {
            "time": sheet.times("first_peak").fillna(peak),
            "start": start,
            "peak": peak,
            "end": end,
            "flux": true_flux(listed, np.where(scaled, SWPC_LONG_FACTOR, 1)),
            "received_at": sheet.times("received_at"),
        }
    )
    contents.add(FLARES, rows[kept])
    if "noaa_received_at" in sheet:
        rows["received_at"] = sheet.times("noaa_received_at")
    rows["noaa"] = region_numbers(sheet, "noaa_ar", peak)
    contents.add(FLARE_REGIONS, rows[kept].dropna(subset=["time", "noaa"]))


def read_flare_regions(sheet: Sheet, contents: Contents) -> None:
    times = sheet.times("first_peak")
    rows = {"time": times, "noaa": region_numbers(sheet, "noaa_ar", times)}
    contents.add(FLARE_REGIONS, pd.DataFrame({**rows, "received_at": sheet.times("received_at")}))


def _is_scaled(
    sheet: Sheet, contents: Contents, name: str, times: "pd.Series[float]"
) -> "pd.Series[bool]":
    stated = sheet.choice("scale", {"true": 0, "swpc_scaled": 1})
    in_doubt = stated.isna() & times.notna() & _is_old(times, _satellite(sheet))
    headings = (it.strip().lower() for it in sheet.headings.values())
    usual = next(filter(None, map(_SCALE_BY_HEADING.get, headings)), None)
    scale = sheet.conventions.scale or usual
    if scale is None:
        remedy = (
            "before 2020 SWPC published 0.7 of the true flux, and the file does not say which "
            "this is. Say --scale swpc_scaled for SWPC's classes and operational fluxes, or "
            "--scale true for NCEI's science data; or add a scale column"
        )
        sheet.check(name, in_doubt, remedy)
    scaled = (stated == 1) | (in_doubt & (scale == "swpc_scaled"))
    scales = ("true", "swpc_scaled")
    contents.taken["flux scale"] = " and ".join(
        scales[int(it)] for it in sorted(scaled[times.notna()].unique())
    )
    return scaled


def _is_old(times: "pd.Series[float]", satellite: "pd.Series[float]") -> "pd.Series[bool]":
    return (satellite < FIRST_TRUE_SCALE_SATELLITE) | (
        satellite.isna() & (times < TRUE_SCALE_SINCE)
    )


def _satellite(sheet: Sheet) -> "pd.Series[float]":
    return sheet.whole_numbers("satellite", label="G(?:OES)?[- ]?").replace(0, np.nan)


def _flux(sheet: Sheet, name: str) -> "pd.Series[float]":
    flux = sheet.numbers(name).astype("float64")
    sheet.check(name, flux >= _IMPOSSIBLE_FLUX, "write fluxes in W/m², so that M1 is 1e-5")
    return flux


def _class_flux(text: str) -> float:
    return FlareClass.parse(text.replace(",", ".")).flux


def _following(sheet: Sheet, name: str, start: "pd.Series[float]") -> "pd.Series[float]":
    """Under one date, a flare may run past midnight."""
    times = sheet.times(name)
    return times.mask((times < start - DAY / 2) & sheet.has_no_dates(name), times + DAY)


def _by_minute(rows: pd.DataFrame) -> pd.DataFrame:
    minutes = rows.assign(time=rows["time"] // MINUTE * MINUTE)
    grouped = minutes.groupby(["time", "satellite"], as_index=False, dropna=False)
    means = grouped.agg({"short": "mean", "long": "mean", "received_at": "max"})
    return means.assign(**{it: true_flux(means[it]) for it in _FACTORS})
