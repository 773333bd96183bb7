"""From the body of each SWPC file to flared's tables. Rows may come in any order."""

from typing import Any

import pandas as pd

from flared.domain.errors import DataError
from flared.domain.region_numbers import noaa_number
from flared.domain.scale import true_flux
from flared.domain.tables import (
    FLARE_REGIONS,
    FLARES,
    FLUX,
    REGIONS,
    SWPC_FORECASTS,
    Records,
    Table,
)
from flared.domain.targets import SWPC_ISSUE_HOUR
from flared.domain.times import DAY, HOUR
from flared.sources.parsed import Parsed
from flared.sources.swpc.rows import (
    EventRow,
    FlareRow,
    FluxRow,
    ProbabilityRow,
    RegionRow,
    read_rows,
)

BANDS = {"0.05-0.4nm": "short", "0.1-0.8nm": "long"}
HALE_WORDS = {"A": "Alpha", "B": "Beta", "G": "Gamma", "D": "Delta"}


def parse_flux(body: bytes) -> Parsed:
    """Minutes with a long-band flux. ``stamps`` has the dropouts too."""
    rows, skipped = read_rows(body, FluxRow)
    if not any(BANDS[row.energy] == "long" for row in rows):
        raise DataError("the file has no rows for the long band")
    minutes: dict[tuple[int, int], dict[str, Any]] = {}
    for row in rows:
        key = {"time": row.time_tag, "satellite": row.satellite}
        minutes.setdefault((row.time_tag, row.satellite), key)[BANDS[row.energy]] = row.flux
    flux = _frame(FLUX, list(minutes.values()))
    flux = flux.assign(**{band: true_flux(flux[band]) for band in BANDS.values()})
    return Parsed(Records(FLUX, flux.dropna(subset="long")), skipped, tuple(flux["time"].tolist()))


def parse_flares(body: bytes) -> Parsed:
    """The flares that have peaked, from the week's list or from ``latest``."""
    rows, skipped = read_rows(body, FlareRow)
    peaked = [
        {
            "time": row.max_time,
            "start": row.begin_time,
            "peak": row.max_time,
            "end": row.end_time,
            # The class is truncated, so it serves only where there is no flux.
            "flux": row.max_xrlong if (row.max_xrlong or 0) > 0 else row.max_class,
        }
        for row in rows
        if row.max_time
    ]
    flares = _frame(FLARES, peaked)
    flares = flares.assign(flux=true_flux(flares["flux"])).dropna(subset="flux")
    stamps = [it for row in rows for it in (row.time_tag, row.max_time, row.end_time) if it]
    return Parsed(Records(FLARES, flares), skipped, tuple(stamps))


def parse_events(body: bytes) -> Parsed:
    """The region of each X-ray flare that has one. ``stamps`` has events of every type."""
    rows, skipped = read_rows(body, EventRow)
    numbered = [
        {"time": row.max_datetime, "noaa": noaa}
        for row in rows
        if row.type == "XRA" and row.max_datetime and row.region is not None
        if (noaa := noaa_number(row.region, row.max_datetime))
    ]
    stamps = [it for row in rows for it in (row.begin_datetime, row.max_datetime) if it]
    return Parsed(Records(FLARE_REGIONS, _frame(FLARE_REGIONS, numbered)), skipped, tuple(stamps))


def parse_regions(body: bytes) -> Parsed:
    """A row holds the positions at the end of its ``observed_date``."""
    rows, skipped = read_rows(body, RegionRow)
    regions = [
        {
            "time": row.observed_date + DAY,
            "noaa": noaa,
            "latitude": row.latitude,
            "longitude": None if row.longitude is None else 0 - row.longitude,
            "carrington_longitude": row.carrington_longitude,
            "area": row.area,
            "extent": row.extent,
            "spots": row.number_spots,
            "mcintosh": (row.spot_class or "").title(),
            "hale": _hale(row.mag_class or ""),
            **{f"p_{it}": _fraction(getattr(row, f"{it}_flare_probability")) for it in "cmx"},
        }
        for row in rows
        if (noaa := noaa_number(row.region, row.observed_date))
    ]
    return Parsed(Records(REGIONS, _frame(REGIONS, regions)), skipped + len(rows) - len(regions))


def parse_probabilities(body: bytes) -> Parsed:
    """A row is taken as issued at 22:00 on its date, so that its day 1 is the next date."""
    rows, skipped = read_rows(body, ProbabilityRow)
    forecasts = [
        {
            "time": row.date // DAY * DAY + SWPC_ISSUE_HOUR * HOUR,
            "lead_day": day,
            **{f"p_{it}": _fraction(getattr(row, f"{it}_class_{day}_day")) for it in "cmx"},
        }
        for row in rows
        for day in (1, 2, 3)
    ]
    return Parsed(Records(SWPC_FORECASTS, _frame(SWPC_FORECASTS, forecasts)), skipped)


def _hale(letters: str) -> str:
    words = [HALE_WORDS.get(it, "") for it in letters.strip().upper()]
    return "-".join(words) if all(words) else ""


def _fraction(percent: float | None) -> float | None:
    return None if percent is None else percent / 100


def _frame(table: Table, rows: list[dict[str, Any]]) -> pd.DataFrame:
    frame = table.conform(pd.DataFrame(rows, columns=list(table.dtypes)))
    return frame.sort_values(list(table.key), ignore_index=True)
