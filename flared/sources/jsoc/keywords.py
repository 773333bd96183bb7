"""From JSOC's text cells to SHARP records. Each cell is read alone, so one never costs the rest."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from flared.domain.sharp import JSOC_KEYWORDS, QUALITY_NO_DATA
from flared.domain.tables import SHARP, Records
from flared.domain.tai import tai_to_utc, utc_to_tai
from flared.sources.parsed import Parsed, check_shape

REQUESTED = ("HARPNUM", "T_REC", "QUALITY", "NOAA_AR", "NOAA_ARS", *JSOC_KEYWORDS)
TIME_FORMAT = "%Y.%m.%d_%H:%M:%S_TAI"

# The second is the answer for a keyword that the series lacks.
_ABSENT = frozenset({"MISSING", "Invalid KeyLink", "InvalidKeyname", "nan", "NaN", "None", ""})
_LARGEST = float(np.finfo(np.float32).max)


def parse_sharp(cells: pd.DataFrame, *, nrt: bool) -> Parsed:
    """Records of any quality, less those without data. An unreadable QUALITY skips its row."""
    names = [it for it in REQUESTED if it in cells]
    rows, problems = [], []
    for values in cells[names].to_numpy(object):
        row = {name: str(value).strip() for name, value in zip(names, values, strict=True)}
        try:
            rows.append(_record(row))
        except KeyError as error:
            problems.append(f"there is no {error.args[0]}")
        except ValueError as error:
            problems.append(str(error))
    check_shape(len(cells), problems)
    with_data = [it for it in rows if not (it["quality"] or 0) & QUALITY_NO_DATA]
    frame = pd.DataFrame(with_data, columns=["time", "harp", "noaa", "quality", *JSOC_KEYWORDS])
    frame = frame.assign(time=tai_to_utc(frame["time"]), nrt=int(nrt))
    return Parsed(Records(SHARP, SHARP.conform(frame)), len(problems))


def series_name(*, nrt: bool) -> str:
    return "hmi.sharp_cea_720s_nrt" if nrt else "hmi.sharp_cea_720s"


def format_tai(time: int) -> str:
    """A UTC time as JSOC writes it."""
    return datetime.fromtimestamp(int(utc_to_tai(time)), UTC).strftime(TIME_FORMAT)


@lru_cache(maxsize=256)
def read_tai(text: str) -> int:
    """The reading of the TAI clock in seconds from 1970, which is not yet a UTC time."""
    whole_seconds = re.sub(r"\.\d+_TAI$", "_TAI", text)
    return int(datetime.strptime(whole_seconds, TIME_FORMAT).replace(tzinfo=UTC).timestamp())


def _record(row: Mapping[str, str]) -> dict[str, Any]:
    if not re.fullmatch(r"[1-9]\d{0,6}", row["HARPNUM"]):
        raise ValueError(f"HARPNUM is {row['HARPNUM']!r}")
    numbers = re.findall(r"\b[1-9]\d{4}\b", f"{row.get('NOAA_AR')} {row.get('NOAA_ARS')}")
    return {
        "time": read_tai(row["T_REC"]),
        "harp": int(row["HARPNUM"]),
        "noaa": " ".join(sorted(set(numbers))),
        "quality": _quality(row.get("QUALITY", "")),
        **{name: _number(row.get(name, "")) for name in JSOC_KEYWORDS},
    }


def _quality(text: str) -> int | None:
    if text in _ABSENT:
        return None
    if not re.fullmatch(r"0[xX][0-9a-fA-F]{1,8}|-?\d{1,10}", text):
        raise ValueError(f"QUALITY is {text!r}")
    return int(text, 16 if "x" in text.lower() else 10) % 2**32


def _number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        return math.nan
    return value if abs(value) <= _LARGEST else math.nan
