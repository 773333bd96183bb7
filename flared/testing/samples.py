"""Simulated inputs, gaps included. They test that a plugin runs, and say nothing of its skill."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from flared.domain.alerts import LEVELS, Alert
from flared.domain.arrays import Floats, Mask
from flared.domain.arrivals import assumed_arrival
from flared.domain.history import History
from flared.domain.sharp import CADENCE
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, REGIONS, SHARP, Table
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.plugin.regions import Region, regions_of
from flared.snapshot.snapshot import Snapshot

NOW = parse_time("2024-01-10T12:00Z")
COMPLETE = "complete data"

# Round values of the size that a large region has. The first group grows with the region.
_TOTALS = {"USFLUX": 4e22, "TOTUSJH": 3e3, "TOTUSJZ": 6e13, "ABSNJZH": 400, "SAVNCPP": 2e13}
_TOTALS |= {"TOTPOT": 7e23, "AREA": 8e3, "AREA_ACR": 1500}
_MEANS = {"R_VALUE": 4.5, "SHRGT45": 35, "MEANGAM": 50, "MEANGBT": 90, "MEANGBZ": 95}
_MEANS |= {"MEANGBH": 55, "MEANJZH": -0.005, "MEANJZD": 0.1, "MEANALP": -0.01, "MEANPOT": 1e4}
_MEANS |= {"MEANSHR": 40}


def sample_snapshots() -> dict[str, Snapshot]:
    """By name, what a model meets on a good day and on bad ones. Each has one issue time."""
    whole = sample_history()
    sharp = whole.sharp
    holed = sharp[np.arange(len(sharp)) % 7 != 3].assign(R_VALUE=np.float32("nan"))
    without_lists = _without(whole, "flares", "flare_regions", "regions", "coverage", "flux")
    histories = {
        COMPLETE: whole,
        "gaps and a missing keyword": replace(
            whole,
            sharp=holed,
            flux=whole.flux[whole.flux["time"] < NOW - 2 * HOUR],
            regions=whole.regions.assign(mcintosh="", hale="", spots=np.nan),
        ),
        "no SHARP data": _without(whole, "sharp"),
        "SHARP data alone": without_lists,
        "no data at all": _without(without_lists, "sharp"),
    }
    return {name: Snapshot(history, [NOW]) for name, history in histories.items()}


def sample_regions() -> list[Region]:
    """Every region of ``sample_snapshots``, for calling a ``RegionModel`` directly."""
    return [it for snapshot in sample_snapshots().values() for it in regions_of(snapshot)]


def sample_alert() -> Alert:
    """Marked as a test."""
    text = "This message checks a sink. There is no flare."
    return Alert("check", "check", "disk", "observed", "firing", LEVELS[0], NOW, text, test=True)


def sample_windows(
    keywords: Sequence[str] = ("USFLUX", "TOTUSJH", "R_VALUE"),
) -> tuple[Floats, Mask]:
    """Training windows shaped (samples, keywords, 20), without gaps, and their labels."""
    snapshot = Snapshot(sample_history(), NOW - np.arange(24)[::-1] * HOUR)
    windows = snapshot.sharp(keywords, 20)
    whole = np.isfinite(windows).all(axis=(1, 2))
    return windows[whole], (snapshot.regions["noaa"] != "").to_numpy()[whole]


def sample_history() -> History:
    """A large flaring region, a small patch without a number, and a spot without a patch."""
    random = np.random.default_rng(0)
    slots = np.arange(NOW - 4 * DAY, NOW, CADENCE)
    patches = [
        pd.DataFrame(
            {"time": slots, "nrt": 1, "harp": harp, "noaa": noaa, "quality": 0}
            | {name: it * size * random.normal(1, 0.02, len(slots)) for name, it in _TOTALS.items()}
            | {
                name: it * size**0.1 * random.normal(1, 0.02, len(slots))
                for name, it in _MEANS.items()
            }
            | {"LAT_FWT": latitude, "LON_FWT": longitude + 13.2 * (slots - NOW) / DAY}
        )
        for harp, noaa, size, latitude, longitude in (
            (1, "13001", 1, 15, 20),
            (2, "", 0.02, -25, 40),
        )
    ]
    days = np.arange(NOW // DAY - 5, NOW // DAY + 1) * DAY
    groups = [
        {"noaa": 13001, "latitude": 15, "longitude": 20 + 13.2 * (days - NOW) / DAY, "area": 600}
        | {"extent": 14, "spots": 30, "mcintosh": "Ekc", "hale": "Beta-Gamma-Delta"},
        {"noaa": 13002, "latitude": -8, "longitude": -10 + 13.2 * (days - NOW) / DAY, "area": 20}
        | {"extent": 2, "spots": 1, "mcintosh": "Hsx", "hale": "Alpha"},
    ]
    peaks = np.arange(NOW - 10 * DAY, NOW, 5 * HOUR)
    flares = {"time": peaks, "start": peaks - 600, "peak": peaks, "end": peaks + 600}
    minutes = np.arange(NOW - 3 * DAY, NOW, MINUTE)
    flux = 1e-6 * random.lognormal(0, 0.1, len(minutes))
    coverage = {"start": [NOW - 120 * DAY], "end": NOW, "min_flux": 1e-6, "received_at": 0}
    return History(
        flux=_arrived(
            FLUX, pd.DataFrame({"time": minutes, "satellite": 18, "short": flux / 30, "long": flux})
        ),
        sharp=_arrived(SHARP, pd.concat(patches)),
        flares=_arrived(
            FLARES,
            pd.DataFrame(flares | {"flux": np.resize([2e-6, 5e-6, 1.2e-6, 2e-5], len(peaks))}),
        ),
        flare_regions=_arrived(FLARE_REGIONS, pd.DataFrame({"time": peaks, "noaa": 13001})),
        regions=_arrived(REGIONS, pd.concat([pd.DataFrame({"time": days, **it}) for it in groups])),
        coverage=pd.DataFrame(coverage),
    )


def _arrived(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    rows = table.conform(rows.sort_values(list(table.key), ignore_index=True))
    return rows.assign(received_at=assumed_arrival(table, rows))


def _without(history: History, *tables: str) -> History:
    return replace(history, **{it: getattr(history, it)[:0] for it in tables})
