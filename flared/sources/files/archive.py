"""The archive layout: a folder of Parquet tables, each of them optional."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from flared.domain.errors import DataError
from flared.domain.scale import SWPC_LONG_FACTOR, SWPC_SHORT_FACTOR, true_flux
from flared.domain.sharp import KEYWORDS
from flared.domain.tables import (
    FLARE_REGIONS,
    FLARES,
    FLUX,
    REGIONS,
    SHARP,
    SWPC_FORECASTS,
    Coverage,
    Records,
    Table,
)
from flared.domain.tai import tai_to_utc
from flared.domain.times import HOUR
from flared.sources.files.columns import Columns

# A peak may be listed a little after the end; further out, the peak's date or hour is mistyped.
_PEAK_SLACK = HOUR // 2


@dataclass
class Contents:
    """What one file holds, and how many of its rows were skipped or mended, by reason."""

    path: Path
    records: list[Records] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)

    def add(self, table: Table, rows: pd.DataFrame, columns: Columns) -> None:
        needed = [name for name, dtype in table.dtypes.items() if dtype == "int64"]
        whole = rows.dropna(subset=needed)
        self.notes[f"skipped without {' or '.join(needed)}"] += len(rows) - len(whole)
        arrival = columns.times("received_at", required=False)
        self.records.append(
            Records(table, table.conform(whole).assign(received_at=arrival[whole.index]))
        )


def archive_files(path: Path) -> list[Path]:
    """The tables in an archive folder, or the one table that ``path`` is. Coverage comes last."""
    if not path.exists():
        raise DataError(f"{path} does not exist")
    # No other folder is looked into: it may hold an old copy, or a part of another archive.
    inside = (it for pattern in ("*", *_READERS) for it in path.glob(pattern))
    candidates = {path} if path.is_file() else set(inside)
    found = [it for pattern in _READERS for it in sorted(candidates) if _is(it, pattern)]
    if not found:
        raise DataError(f"{path} is not in the archive layout, which has {', '.join(_READERS)}")
    return found


def read_archive_file(path: Path) -> Contents:
    contents = Contents(path)
    read = next(reader for pattern, reader in _READERS.items() if _is(path, pattern))
    try:
        read(Columns.read(path), contents)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise DataError(f"{path}: {error}") from error
    contents.notes = +contents.notes
    return contents


def _is(path: Path, pattern: str) -> bool:
    return path.absolute().match(pattern) and not path.name.startswith(".")


def _scale_factor(columns: Columns, scaled: float) -> "pd.Series[float]":
    return columns.choice("scale", {"true": 1.0, "swpc_scaled": scaled})


def read_sharp(columns: Columns, contents: Contents) -> None:
    readings = columns.times("T_REC")
    keywords = {it: columns.numbers(it, required=False) for it in KEYWORDS if it in columns}
    if "LON_FWT" not in columns and "CRVAL1" in columns and "CRLN_OBS" in columns:
        from_meridian = columns.numbers("CRVAL1") - columns.numbers("CRLN_OBS")
        keywords["LON_FWT"] = (from_meridian + 180) % 360 - 180
    rows = pd.DataFrame(
        {
            "time": np.where(readings.isna(), np.nan, tai_to_utc(readings.fillna(0))),
            "nrt": columns.choice("series", {"nrt": 1, "definitive": 0}, default="definitive"),
            "harp": columns.numbers("HARPNUM"),
            "noaa": columns.region_lists("NOAA_ARS", int(np.nan_to_num(readings.max()))),
            "quality": columns.bit_fields("QUALITY"),
            **keywords,
        }
    )
    contents.add(SHARP, rows, columns)


def _flux(columns: Columns, contents: Contents) -> None:
    short = columns.numbers("xrsa", required=False)
    rows = pd.DataFrame(
        {
            "time": columns.times("time"),
            "satellite": columns.numbers("satellite", required=False).fillna(0),
            "short": true_flux(short, _scale_factor(columns, SWPC_SHORT_FACTOR)),
            "long": true_flux(columns.numbers("xrsb"), _scale_factor(columns, SWPC_LONG_FACTOR)),
        }
    )
    measured = rows.dropna(subset=["short", "long"], how="all")
    contents.notes["skipped as dropouts"] += len(rows) - len(measured)
    contents.add(FLUX, measured, columns)


def _flares(columns: Columns, contents: Contents) -> None:
    start, peak = columns.times("start"), columns.times("peak")
    end = columns.times("end", required=False)
    misplaced = peak.isna() | (peak < start) | ((peak > end + _PEAK_SLACK) & (end >= start))
    middle = ((start + end.where(end >= start, start)) // 120 * 60).where(misplaced)
    contents.notes["given a peak midway, for a missing or impossible one"] += middle.count()
    peak = middle.fillna(peak)
    listed = columns.numbers("peak_flux", required="goes_class" not in columns)
    listed = listed.where(listed > 0).fillna(columns.class_fluxes("goes_class"))
    flux = true_flux(listed, _scale_factor(columns, SWPC_LONG_FACTOR))
    rows = pd.DataFrame({"time": peak, "start": start, "peak": peak, "end": end, "flux": flux})
    contents.notes["skipped without a class"] += int(np.isnan(flux).sum())
    contents.add(FLARES, rows.dropna(subset="flux"), columns)
    numbered = rows.assign(noaa=columns.region_numbers("noaa_ar", peak, required=False))
    contents.add(FLARE_REGIONS, numbered.dropna(subset=["time", "noaa"]), columns)


def _coverage(columns: Columns, contents: Contents) -> None:
    periods = zip(
        columns.times("start"), columns.times("end"), columns.numbers("min_flux"), strict=True
    )
    for row, (start, end, min_flux) in enumerate(periods, start=1):
        if not (start < end and 0 < min_flux < 1):
            raise ValueError(f"row {row} needs a start, a later end, and a min_flux in W/m²")
        contents.coverage.append(Coverage(int(start), int(end), float(true_flux(min_flux))))


def _regions(columns: Columns, contents: Contents) -> None:
    numbers = {
        "latitude": "lat",
        "longitude": "lon",
        "carrington_longitude": "carrington_lon",
        "area": "area",
        "extent": "extent",
        "spots": "n_spots",
    }
    rows = pd.DataFrame(
        {
            "time": columns.times("date"),
            "noaa": columns.region_numbers("noaa_ar", columns.times("date")),
            **{name: columns.numbers(it, required=False) for name, it in numbers.items()},
            **{name: columns.text(name).str.title() for name in ("mcintosh", "hale")},
        }
    )
    contents.add(REGIONS, rows, columns)


def _swpc_forecasts(columns: Columns, contents: Contents) -> None:
    rows = pd.DataFrame(
        {
            "time": columns.times("issued"),
            "lead_day": columns.numbers("lead_day"),
            **{it: columns.numbers(it, required=False).round(4) for it in ("p_c", "p_m", "p_x")},
        }
    )
    contents.add(SWPC_FORECASTS, rows, columns)


_READERS: dict[str, Callable[[Columns, Contents], None]] = {
    "sharp/*.parquet": read_sharp,
    "xrs/*.parquet": _flux,
    "flares.parquet": _flares,
    "regions.parquet": _regions,
    "swpc_forecasts.parquet": _swpc_forecasts,
    "flare_coverage.csv": _coverage,
}
