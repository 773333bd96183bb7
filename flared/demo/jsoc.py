"""flared's SHARP table, written as the answers of JSOC's ``jsoc_info``."""

import math
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from flared.demo.published import Published
from flared.domain.sharp import CADENCE, JSOC_KEYWORDS
from flared.domain.tables import SHARP
from flared.domain.tai import tai_to_utc
from flared.domain.times import parse_duration
from flared.sources.jsoc.keywords import format_tai, read_tai, series_name

SERIES = series_name(nrt=True)

_RECORD_SET = re.compile(
    rf"{re.escape(SERIES)}\[\]\[(?P<start>[^-/]+)(?:-(?P<end>[^@]+)|/(?P<length>[^@]+))(?:@12m)?\]"
)


def answer(published: Published, query: Mapping[str, str]) -> dict[str, Any]:
    """Answer ``rs_list`` for all HARPs in ``[start-end]`` or ``[start/1d@12m]``."""
    try:
        records = published.between(SHARP, *_period(query)).sort_values(["harp", "time"])
    except ValueError as error:
        return {"status": 1, "error": str(error)}
    summary = {"count": len(records), "runtime": 0.0, "status": 0}
    if records.empty:
        return summary
    names = query.get("key", "").split(",")
    keywords = [{"name": name, "values": _cells(records, name)} for name in names]
    return {"keywords": keywords, "segments": [], "links": [], **summary}


def _period(query: Mapping[str, str]) -> list[int]:
    asked = _RECORD_SET.fullmatch(query.get("ds", ""))
    if query.get("op") != "rs_list" or not asked:
        raise ValueError(f"only rs_list of {SERIES}[][period] is served")
    start = _nearest_slot(asked["start"])
    end = (
        _nearest_slot(asked["end"]) if asked["end"] else start + parse_duration(asked["length"]) - 1
    )
    return tai_to_utc([start, end]).tolist()


def _nearest_slot(text: str) -> int:
    return round(read_tai(text) / CADENCE) * CADENCE


def _cells(records: pd.DataFrame, name: str) -> list[str]:
    match name:
        case "HARPNUM":
            return [str(it) for it in records["harp"]]
        case "T_REC":
            spelt = {it: format_tai(it) for it in set(records["time"])}
            return [spelt[it] for it in records["time"]]
        case "NOAA_AR":
            return [it.partition(" ")[0] or "0" for it in records["noaa"]]
        case "NOAA_ARS":
            return [it.replace(" ", ",") or "MISSING" for it in records["noaa"]]
        case "QUALITY":
            return [
                "MISSING" if math.isnan(it) else f"0x{int(it):08x}" for it in records["quality"]
            ]
        case _ if name in JSOC_KEYWORDS:
            return ["MISSING" if math.isnan(it) else f"{it:.9g}" for it in records[name]]
        case _:
            return ["Invalid KeyLink"] * len(records)
