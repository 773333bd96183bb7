"""flared's tables, written as SWPC's files."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from flared.demo.published import Published
from flared.domain.arrivals import DELAYS
from flared.domain.region_numbers import REGION_MODULUS
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, REGIONS, SWPC_FORECASTS
from flared.domain.targets import FlareClass
from flared.domain.times import DAY, MINUTE, format_day, format_time
from flared.sources.swpc.flares import LATEST_PATH, LIST_PATH, LIST_SPAN
from flared.sources.swpc.flux import SPANS, flux_path
from flared.sources.swpc.parsers import BANDS
from flared.sources.swpc.reports import EVENTS_PATH, PROBABILITIES_PATH, REGIONS_PATH

Rows = list[dict[str, Any]]

SATELLITE_NUMBERS = {"primary": 18, "secondary": 19}

_MONTH = 30 * DAY


def _flux(published: Published, span: int, satellite: int) -> Rows:
    minutes = published.last(FLUX, span).drop_duplicates("time").fillna(0.0)
    return [
        {
            "time_tag": format_time(minute["time"]),
            "satellite": satellite,
            "flux": minute[band],
            "observed_flux": minute[band],
            "electron_correction": 0.0,
            "electron_contaminaton": False,
            "energy": energy,
        }
        for minute in _records(minutes)
        for energy, band in BANDS.items()
    ]


def _flare_list(published: Published) -> Rows:
    return [_flare(it, published.now) for it in _records(published.last(FLARES, LIST_SPAN))]


def _latest_flare(published: Published) -> Rows:
    seen = (published.now - DELAYS[FLUX]) // MINUTE * MINUTE
    flares = published.sky(FLARES, seen - LIST_SPAN, seen + DAY)
    begun = _records(flares[flares["start"] <= seen].tail(1))
    return [{**_flare(it, seen), "time_tag": format_time(seen)} for it in begun]


def _flare(flare: Mapping[str, Any], seen: int) -> dict[str, Any]:
    peaked, ended = flare["peak"] < seen, (flare["end"] or math.inf) <= seen
    begin = format_time(flare["start"] or flare["peak"])
    return {
        "time_tag": begin,
        "begin_time": begin,
        "max_time": format_time(flare["peak"]) if peaked else "Unk",
        "max_class": _class(flare["flux"]) if peaked else None,
        "max_xrlong": flare["flux"] if peaked else None,
        "max_ratio": None,
        "end_time": format_time(flare["end"]) if ended else "Unk",
        "satellite": SATELLITE_NUMBERS["primary"],
    }


def _events(published: Published) -> Rows:
    numbers = published.last(FLARE_REGIONS, _MONTH)[["time", "noaa"]]
    flares = published.last(FLARES, _MONTH).merge(numbers, how="left", on="time")
    return [
        {
            "begin_datetime": _zoneless(flare["start"]),
            "max_datetime": _zoneless(flare["peak"]),
            "end_datetime": _zoneless(flare["end"]),
            "observatory": f"G{SATELLITE_NUMBERS['primary']}",
            "type": "XRA",
            "particulars1": _class(flare["flux"]),
            "particulars10": f"{flare['flux']:.6e}",
            "region": flare["noaa"] and int(flare["noaa"]) % REGION_MODULUS,
        }
        for flare in _records(flares)
    ]


def _regions(published: Published) -> Rows:
    regions = published.last(REGIONS, _MONTH)
    regions = regions.assign(longitude=-regions["longitude"])
    return [
        {
            "observed_date": format_day(region["time"] - DAY),
            "region": region["noaa"] % REGION_MODULUS,
            **{it: _whole(region[it]) for it in ("latitude", "longitude", "carrington_longitude")},
            "area": _whole(region["area"]),
            "spot_class": region["mcintosh"] or None,
            "extent": _whole(region["extent"]),
            "number_spots": _whole(region["spots"]),
            "mag_class": "".join(filter(str.isupper, region["hale"])) or None,
            "status": "f",
            **{f"{it}_flare_probability": _whole(region[f"p_{it}"], 100) for it in "cmx"},
        }
        for region in _records(regions[::-1])
    ]


def _probabilities(published: Published) -> Rows:
    days: dict[int, dict[str, Any]] = {}
    for forecast in _records(published.last(SWPC_FORECASTS, _MONTH)[::-1]):
        date = forecast["time"] // DAY * DAY
        days.setdefault(date, {"date": _zoneless(date)}).update(
            {
                f"{it}_class_{forecast['lead_day']}_day": _whole(forecast[f"p_{it}"], 100)
                for it in "cmx"
            }
        )
    return list(days.values())


def _records(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def _class(flux: float) -> str:
    name = str(FlareClass.of_flux(flux))
    return name if "." in name else f"{name}.0"


def _zoneless(time: float | None) -> str | None:
    return None if time is None else format_time(time).removesuffix("Z")


def _whole(value: float | None, factor: int = 1) -> int | None:
    return None if value is None else round(value * factor)


FILES: Mapping[str, Callable[[Published], Rows]] = {
    **{
        flux_path(role, size): partial(_flux, span=span, satellite=number)
        for role, number in SATELLITE_NUMBERS.items()
        for size, span in SPANS.items()
    },
    LIST_PATH: _flare_list,
    LATEST_PATH: _latest_flare,
    EVENTS_PATH: _events,
    REGIONS_PATH: _regions,
    PROBABILITIES_PATH: _probabilities,
}
