"""The store's tables as the archive layout has them, with its column names and timestamps."""

from collections.abc import Callable

import pandas as pd

from flared.domain.sharp import KEYWORDS
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, REGIONS, SHARP, SWPC_FORECASTS, Table
from flared.domain.tai import utc_to_tai
from flared.domain.targets import FlareClass
from flared.domain.times import DAY
from flared.sources.files.daily import CHANCES, REGION_COLUMNS
from flared.store.observations import ObservationStore

ARCHIVED = {
    "sharp": SHARP,
    "xrs": FLUX,
    "flares": FLARES,
    "regions": REGIONS,
    "swpc_forecasts": SWPC_FORECASTS,
}

_Columns = dict[str, object]


def archived_tables(
    store: ObservationStore, table: Table, since: int, until: int
) -> tuple[pd.DataFrame, dict[Table, pd.DataFrame]]:
    """The latest revision of each record, and the other revisions. A flare's has its region's."""
    rows = store.read(table, since, until)
    is_latest = ~rows.duplicated(list(table.key), keep="last")
    latest = _as_archived(table, rows[is_latest])
    others = {table: _as_archived(table, rows[~is_latest])}
    if table is FLARES:
        numbers = store.read(FLARE_REGIONS, since, until)
        is_shown = ~numbers.duplicated("time", keep="last") & numbers["time"].isin(rows["time"])
        shown = _as_archived(FLARE_REGIONS, numbers[is_shown])
        shown = shown.rename(columns={"received_at": "noaa_received_at"})
        latest = latest.merge(shown, "left", "first_peak")
        others[FLARE_REGIONS] = _as_archived(FLARE_REGIONS, numbers[~is_shown])
    return latest, others


def coverage_table(periods: pd.DataFrame) -> pd.DataFrame:
    edges = {it: _timestamps(periods[it]) for it in ("start", "end")}
    # An assumed period counts as known from its start, so that arrival says nothing.
    arrival = _timestamps(periods["received_at"].where(periods["received_at"] != periods["start"]))
    return pd.DataFrame({**edges, "min_flux": periods["min_flux"], "received_at": arrival})


def _timestamps(seconds: "pd.Series[float]") -> "pd.Series[pd.Timestamp]":
    return pd.to_datetime(seconds, unit="s", utc=True, cache=False).dt.as_unit("ms")


def _as_archived(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """``received_at`` is empty where the arrival is an assumed one."""
    columns = _COLUMNS[table](rows) | {"received_at": _arrival(rows)}
    return pd.DataFrame(columns, rows.index).reset_index(drop=True)


def _arrival(rows: pd.DataFrame) -> "pd.Series[pd.Timestamp]":
    return _timestamps(rows["received_at"].mask(rows["assumed"]))


def _sharp(rows: pd.DataFrame) -> _Columns:
    return {
        "T_REC": utc_to_tai(rows["time"]).astype("datetime64[s]").astype("datetime64[ms]"),
        "HARPNUM": rows["harp"],
        "NOAA_ARS": _text(rows["noaa"]).str.replace(" ", ","),
        "series": rows["nrt"].map({0: "definitive", 1: "nrt"}).astype("str"),
        "QUALITY": rows["quality"].astype("Int64"),
        **{it: rows[it] for it in KEYWORDS},
    }


def _flux(rows: pd.DataFrame) -> _Columns:
    return {
        "time": _timestamps(rows["time"]),
        "xrsa": rows["short"],
        "xrsb": rows["long"],
        "satellite": rows["satellite"].astype("Int64").mask(rows["satellite"] == 0),
        "scale": "true",
    }


def _flares(rows: pd.DataFrame) -> _Columns:
    names = {it: str(FlareClass.of_flux(it)) for it in rows["flux"].unique()}
    classes = {flux: it if "." in it else f"{it}.0" for flux, it in names.items()}
    return {
        **{it: _timestamps(rows[it]) for it in ("start", "peak", "end")},
        "goes_class": rows["flux"].map(classes).astype("str"),
        "peak_flux": rows["flux"],
        "scale": "true",
        "first_peak": _timestamps(rows["time"]),
    }


def _flare_regions(rows: pd.DataFrame) -> _Columns:
    return {"first_peak": _timestamps(rows["time"]), "noaa_ar": rows["noaa"].astype("Int64")}


def _regions(rows: pd.DataFrame) -> _Columns:
    return {
        "date": _timestamps(rows["time"]),
        "noaa_ar": rows["noaa"],
        **{name: rows[it] for it, name in REGION_COLUMNS.items()},
        **{it: _text(rows[it]) for it in ("mcintosh", "hale")},
        **{it: rows[it] for it in CHANCES},
    }


def _swpc_forecasts(rows: pd.DataFrame) -> _Columns:
    return {
        "issued": _timestamps(rows["time"]),
        "valid_date": _timestamps((rows["time"] // DAY + rows["lead_day"]) * DAY),
        **{it: rows[it] for it in ("lead_day", *CHANCES)},
    }


def _text(words: "pd.Series[str]") -> "pd.Series[str]":
    return words.astype("str").mask(words == "")


_COLUMNS: dict[Table, Callable[[pd.DataFrame], _Columns]] = {
    SHARP: _sharp,
    FLUX: _flux,
    FLARES: _flares,
    FLARE_REGIONS: _flare_regions,
    REGIONS: _regions,
    SWPC_FORECASTS: _swpc_forecasts,
}
