"""Tables of SHARP keywords."""

import re

import numpy as np
import pandas as pd

from flared.domain.sharp import CADENCE, KEYWORDS
from flared.domain.tables import SHARP
from flared.domain.tai import utc_to_tai
from flared.domain.times import DAY, MINUTE
from flared.sources.files.contents import Contents
from flared.sources.files.conventions import Series, TimeScale
from flared.sources.files.dates import from_tai
from flared.sources.files.noaa import region_lists
from flared.sources.files.sheet import Sheet

# As hmi.sharp_cea_720s[377][2011.02.15_00:00:00_TAI].
_RECORD = r"hmi\.(?P<series>\w+)\[(?P<HARPNUM>\d+)\]\[(?P<T_REC>[^\]]+)\].*"
# SWAN-SF names an instance's HARP only in the file's name: as id[3648], or as _ar3648_.
_HARP_IN_NAME = r"(?:id\[|id_?|(?<![a-zA-Z])ar)(\d{1,7})[\]_]"
_NRT = r"(?i)(?<![a-z])nrt(?![a-z])"
# Near-real-time records are made within hours, and definitive ones after about five weeks.
_LONGEST_NRT_DELAY = 7 * DAY
_NO_COSMIC_RAY_LIST = 0x400
_FEWEST_TO_DOUBT = 20


def harp_in_name(name: str) -> str | None:
    found = re.search(_HARP_IN_NAME, name)
    return found[1] if found else None


def read_sharp(sheet: Sheet, contents: Contents) -> None:
    sheet = _with_keys(sheet, contents)
    times, quality = _times(sheet, contents), sheet.each("QUALITY", _bit_field, np.nan)
    harp = sheet.whole_numbers("HARPNUM")
    sheet.check("HARPNUM", harp < 1, "HARP numbers start at 1")
    rows = pd.DataFrame(
        {
            "time": times,
            "nrt": _is_nrt(sheet, contents, times, quality),
            "harp": harp,
            "noaa": region_lists(sheet, times),
            "quality": quality,
            **_position(sheet),
            **{it: _single(sheet.numbers(it)) for it in KEYWORDS if it in sheet},
            "received_at": sheet.times("received_at"),
        }
    )
    contents.add(SHARP, rows)


def _with_keys(sheet: Sheet, contents: Contents) -> Sheet:
    """With the time and the HARP in columns, though the file has them only in names."""
    keys: dict[str, str | pd.Series[str]] = {}
    if sheet.matches("record", _RECORD).any():
        named = sheet.text("record").str.extract(_RECORD)
        keys = {"HARPNUM": named["HARPNUM"], "T_REC": named["T_REC"]}
    elif harp := harp_in_name(contents.path.name):
        keys = {"HARPNUM": harp}
    keys = {name: it for name, it in keys.items() if name not in sheet}
    frame = sheet.frame.assign(**keys)
    if "T_REC" not in frame:
        raise ValueError("SHARP keywords need a T_REC column")
    if "HARPNUM" not in frame:
        raise ValueError("add a HARPNUM column, or put the number in the file's name: id[3648]")
    return Sheet(frame, sheet.headings, sheet.title, sheet.conventions) if keys else sheet


def _times(sheet: Sheet, contents: Contents) -> "pd.Series[float]":
    times = sheet.times("T_REC")
    unmarked = times.notna() & ~sheet.matches("T_REC", r"(?i).*TAI")
    if unmarked.any() and _are_utc_cut_to_minutes(sheet, times[unmarked]):
        contents.taken["time scale"] = "UTC, with the seconds of the 12-minute slots restored"
        return from_tai(times + MINUTE * unmarked, unmarked)
    scale = _time_scale(sheet, times.where(unmarked)) if unmarked.any() else "tai"
    contents.taken["time scale"] = "TAI, converted to UTC" if scale == "tai" else "UTC"
    return from_tai(times, unmarked) if scale == "tai" else times


def _are_utc_cut_to_minutes(sheet: Sheet, readings: "pd.Series[float]") -> bool:
    """A spreadsheet saves 23:59:26, which is midnight in TAI, as 23:59."""
    return sheet.conventions.time_scale != "tai" and not ((readings + MINUTE) % CADENCE).any()


def _time_scale(sheet: Sheet, readings: "pd.Series[float]") -> TimeScale:
    """Records lie on the 12-minute marks of TAI, whatever zone a program has labelled them with."""
    if sheet.conventions.time_scale:
        return sheet.conventions.time_scale
    known = readings.dropna().to_numpy()
    if not (known % CADENCE).any():
        return "tai"
    if not (utc_to_tai(known) % CADENCE).any():
        return "utc"
    if sheet.headings.get("T_REC", "").upper() != "T_REC":
        remedy = "it may be TAI, as JSOC's are, or UTC; say --time-scale tai or --time-scale utc"
        sheet.check("T_REC", readings % CADENCE > 0, remedy)
    return "tai"


def _is_nrt(
    sheet: Sheet, contents: Contents, times: "pd.Series[float]", quality: "pd.Series[float]"
) -> "pd.Series[float]":
    stated = sheet.each("series", _named_series, np.nan)
    if sheet.matches("record", _RECORD).any():
        stated = stated.fillna(sheet.matches("record", r"hmi\.\w+_nrt\[.*").astype(float))
    reason = "as the file says"
    if stated.isna().any():
        series, reason = _likely_series(sheet, times, quality)
        stated = stated.fillna(float(series == "nrt"))
    names = " and ".join(("definitive", "nrt")[int(it)] for it in sorted(stated.unique()))
    contents.taken["series"] = f"{names}, {reason}"
    return stated


def _likely_series(
    sheet: Sheet, times: "pd.Series[float]", quality: "pd.Series[float]"
) -> tuple[Series, str]:
    if sheet.conventions.series:
        return sheet.conventions.series, "as you said"
    if re.search(_NRT, sheet.title):
        return "nrt", "from the file's name or title"
    if sheet.matches("made", r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\dZ").any():
        delay = (sheet.times("made") - times).median()
        return "nrt" if delay < _LONGEST_NRT_DELAY else "definitive", "from DATE"
    flags = quality.dropna().astype("int64")
    if len(flags) >= _FEWEST_TO_DOUBT and (flags & _NO_COSMIC_RAY_LIST).all():
        raise ValueError(
            "its QUALITY is that of near-real-time records, whose HARPs have numbers of their "
            "own, but it names no series; say --series nrt or --series definitive"
        )
    return "definitive", "as none is named (see --series)"


def _named_series(text: str) -> float:
    if not re.fullmatch(r"(?i)nrt|definitive|hmi\.sharp\w+", text):
        raise ValueError("write nrt or definitive")
    return float(text.lower().endswith("nrt"))


def _position(sheet: Sheet) -> dict[str, "pd.Series[float]"]:
    """The middle of the patch, for tables without its flux-weighted centre."""
    position = {}
    if "LON_FWT" not in sheet and "CRVAL1" in sheet and "CRLN_OBS" in sheet:
        # CRVAL1 is 0 throughout the series that is not remapped.
        centre = sheet.numbers("CRVAL1").replace(0, np.nan)
        position["LON_FWT"] = (centre - sheet.numbers("CRLN_OBS") + 180) % 360 - 180
    if "LAT_FWT" not in sheet and "LAT_MIN" in sheet and "LAT_MAX" in sheet:
        position["LAT_FWT"] = (sheet.numbers("LAT_MIN") + sheet.numbers("LAT_MAX")) / 2
    return position


def _single(numbers: "pd.Series[float]") -> "pd.Series[float]":
    """What does not fit the store's 32 bits is missing."""
    return numbers.mask(numbers.abs() > np.finfo(np.float32).max).astype("float32")


def _bit_field(text: str) -> int:
    """Unsigned 32 bits, from hexadecimal or from a number of either sign."""
    if not (match := re.fullmatch(r"(0[xX][0-9a-fA-F]{1,8})|(-?[0-9]{1,10})(?:[.,]0*)?", text)):
        raise ValueError("write it as 0x00010400 or as 66560")
    return (int(match[1], 16) if match[1] else int(match[2])) % 2**32
