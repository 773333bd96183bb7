"""Tables of flares."""

import numpy as np
import pandas as pd

from flared.domain.flare_identity import plausible_peaks
from flared.domain.scale import (
    SWPC_LONG_FACTOR,
    true_flux,
)
from flared.domain.tables import FLARE_REGIONS, FLARES
from flared.domain.targets import FlareClass
from flared.domain.times import DAY, MINUTE
from flared.sources.files.contents import Contents
from flared.sources.files.goes import fluxes, is_scaled
from flared.sources.files.noaa import region_numbers
from flared.sources.files.sheet import Sheet

# Even on the busiest days, flares are further apart than the rows of a series of flux.
_LONGEST_STEP_OF_A_SERIES = 5 * MINUTE
_FEWEST_TO_DOUBT = 10


def read_flares(sheet: Sheet, contents: Contents) -> None:
    start = sheet.times("start")
    given_peak, end = (_following(sheet, it, start) for it in ("peak", "end"))
    # An export says which flare each row is, and holds what the store held.
    exported = "first_peak" in sheet
    peak = given_peak if exported else plausible_peaks(start, given_peak, end)
    listed = _listed_flux(sheet)
    by_others = (sheet.text("frm_name").str.upper() != "SWPC") & ("frm_name" in sheet)
    contents.note(by_others.sum(), "skipped as reported by others than SWPC")
    contents.note((listed.isna() & ~by_others).sum(), "skipped without a class")
    kept = listed.notna() & ~by_others
    if not exported:
        remedy = "add the time of day: it tells a day's flares apart, and when each was known"
        name, times = ("peak", given_peak) if given_peak.notna().any() else ("start", start)
        sheet.check(name, kept & sheet.has_only_days(name, times), remedy)
        _refuse_a_series(peak[kept])
    mended = kept & peak.notna() & (peak != given_peak)
    contents.note(mended.sum(), "given a peak midway, for a missing or impossible one")

    strength = "goes_class" if "goes_class" in sheet else "peak_flux"
    scaled = is_scaled(sheet, contents, strength, peak.where(kept))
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


def _refuse_a_series(peaks: "pd.Series[float]") -> None:
    steps = np.diff(np.unique(peaks.dropna()))
    if len(steps) >= _FEWEST_TO_DOUBT and np.quantile(steps, 0.9) <= _LONGEST_STEP_OF_A_SERIES:
        raise ValueError(
            "its columns are a flare list's, but its rows are only minutes apart; "
            "if it is a series of flux, call the columns time and xrsb"
        )


def _listed_flux(sheet: Sheet) -> "pd.Series[float]":
    """The peak flux, or failing that the class's."""
    exact = fluxes(sheet, "peak_flux")
    by_class = sheet.each("goes_class", _class_flux, np.nan)
    unsized = sheet.matches("goes_class", "[A-Za-z]") & ~(exact > 0)
    if unsized.sum() == by_class.count():
        sheet.check("goes_class", unsized, "write the letter and the size together, as M1.5")
    return exact.where(exact > 0).fillna(by_class)


def _class_flux(text: str) -> float:
    return FlareClass.parse(text.replace(",", ".")).flux


def _following(sheet: Sheet, name: str, start: "pd.Series[float]") -> "pd.Series[float]":
    """Under one date, a flare may run past midnight."""
    times = sheet.times(name)
    return times.mask((times < start - DAY / 2) & sheet.has_no_dates(name), times + DAY)
