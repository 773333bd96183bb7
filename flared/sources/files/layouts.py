"""The tables that flared reads, and the names that their columns go by."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from flared.domain.sharp import KEYWORDS
from flared.sources.files import daily, flares, flux, issued, periods, sharp
from flared.sources.files.contents import Contents
from flared.sources.files.sheet import Sheet

# Only units that flared would assume anyway.
_UNIT = r"[(\[](?:utc?|gmt|w ?/? ?m\S{0,3}|mx|deg\w*)[)\]]$|[ _]utc?$"
# What pandas calls an index that has no name.
_INDEX = "indexlevel0"
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Layout:
    """One kind of table.

    Attributes:
        columns: For each, flared's name and then its others, in order of preference.
        needs: For each entry, the table has at least one of the columns that it names.
    """

    kind: str
    read: Callable[[Sheet, Contents], None]
    columns: Sequence[str]
    needs: Sequence[str]

    def places(self, keys: Sequence[str]) -> dict[str, int]:
        """Where each of its columns stands among a header's keys. Empty if it is another kind."""
        found = {}
        for name, spellings in self._spellings.items():
            if key := next((it for it in spellings if it in keys), None):
                found[name] = keys.index(key)
        return found if all(found.keys() & it.split() for it in self.needs) else {}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        entries = map(str.split, (*self.columns, "received_at"))
        return {names[0]: list(map(_key, names)) for names in entries}


def _key(heading: str) -> str:
    bare = re.sub(_UNIT, "", heading.strip().lower()[:_LONGEST_NAME])
    return re.sub(r"[\s_#.–-]", "", re.sub(r"^unnamed: 0$", "", bare)) or _INDEX


_SHARP_ONLY = [it for it in KEYWORDS if it != "AREA"]
_SATELLITE = "satellite sat goes_satellite xrsb_irrad_source"
_REGION = "noaa_ar ar_noaanum noaa_active_region active_region noaa_region region_number region"
_TIME = "time time_tag timestamp datetime date_time ut utc time_of_day"
_PEAK = "peak peak_time max_time max maximum maximum_time event_peaktime max_datetime peak_datetime"
_FLARE_COLUMNS = (
    "start start_time begin_time begin event_starttime begin_datetime start_datetime",
    "end end_time stop stop_time event_endtime end_datetime",
    "goes_class fl_goescls max_class flare_class xray_class class goes_cls class_type",
    f"{_REGION} noaa_number noaa_ar_number noaa ar_number active_region_num ar reg",
    *("date event_date", "scale", _SATELLITE, "frm_name", "first_peak", "noaa_received_at"),
)
_PEAK_FLUX = "peak_flux max_xrlong xrsb_irrad max_flux"
_FLUX_COLUMNS = (
    f"{_TIME} date {_INDEX}",
    "xrsb xrsb_flux b_flux b_avg xl long flux_long long_flux 0.1-0.8nm flux",
    "xrsa xrsa_flux a_flux a_avg xs short flux_short short_flux 0.05-0.4nm",
    *(f"xrs{it}_flag xrs{it}_flags xrs{it}_quality" for it in "ab"),
    *(f"xrs{it}_fault {it}_qual_flag" for it in "ab"),
    *("date", "energy", "scale", _SATELLITE),
)

SHARP_KEYWORDS = Layout(
    "SHARP keywords",
    sharp.read_sharp,
    (
        "T_REC timestamp time datetime",
        "HARPNUM harp harp_number",
        f"record query record_name {_INDEX}",
        *("NOAA_ARS", "NOAA_AR", "QUALITY", "series", "made DATE"),
        *("CRVAL1", "CRLN_OBS", "LAT_MIN", "LAT_MAX", *KEYWORDS),
    ),
    ("T_REC record", " ".join(["HARPNUM", *_SHARP_ONLY]), " ".join(KEYWORDS)),
)
FLARE_LIST = Layout(
    "flare list",
    flares.read_flares,
    (*_FLARE_COLUMNS, f"{_PEAK} {_TIME}", _PEAK_FLUX),
    ("start peak", "goes_class peak_flux"),
)
COVERAGE = Layout(
    "periods with a complete flare list",
    periods.read_coverage,
    ("start", "end", "min_flux"),
    ("start", "end", "min_flux"),
)

# The first that fits a header is taken.
LAYOUTS = (
    Layout(
        "flared's forecasts",
        issued.read_forecasts,
        issued.FORECAST_SCHEMA.names,
        ("issued_at", "model", "probability"),
    ),
    Layout("flared's alerts", issued.read_alerts, issued.ALERT_SCHEMA.names, ("id", "episode")),
    SHARP_KEYWORDS,
    COVERAGE,
    # A series of flux may give the class of each minute, and a list of flares may say just "flux".
    Layout(
        "X-ray flux",
        flux.read_flux,
        [it.removesuffix(" flux") for it in _FLUX_COLUMNS],
        ("time", "xrsb"),
    ),
    FLARE_LIST,
    Layout(
        "flare list",
        flares.read_flares,
        (*_FLARE_COLUMNS, _PEAK, "peak_flux flux"),
        ("start peak", "peak_flux"),
    ),
    # Only without a start can the date be the peak's.
    Layout(
        "flare list",
        flares.read_flares,
        (*_FLARE_COLUMNS, "peak date event_date", _PEAK_FLUX),
        ("peak", "goes_class peak_flux"),
    ),
    Layout("X-ray flux", flux.read_flux, _FLUX_COLUMNS, ("time", "xrsb")),
    Layout(
        "regions of flares",
        flares.read_flare_regions,
        ("first_peak", "noaa_ar"),
        ("first_peak", "noaa_ar"),
    ),
    Layout(
        "region summaries",
        daily.read_regions,
        ("date", "noaa_ar", "mcintosh", "hale", *daily.REGION_COLUMNS.values(), *daily.CHANCES),
        ("date", "noaa_ar", "lat lon area mcintosh hale"),
    ),
    Layout(
        "SWPC's forecasts",
        daily.read_swpc_forecasts,
        ("issued", "lead_day", *daily.CHANCES),
        ("issued", "lead_day"),
    ),
)


def layout_of(headings: Sequence[str]) -> tuple[Layout, dict[str, int]] | None:
    """The kind of table that has these headings, and where the columns that it reads stand."""
    keys = list(map(_key, headings))
    for layout in LAYOUTS:
        if places := layout.places(keys):
            for place in places.values():
                if keys[place] != _INDEX and keys.count(keys[place]) > 1:
                    raise ValueError(f"there are two {headings[place].strip()} columns; keep one")
            return layout, places
    return None
