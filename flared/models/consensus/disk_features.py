"""What the model knows of the whole disk. A feature is named ``topic.detail``; unknown is NaN."""

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.columns import Columns
from flared.domain.targets import Targets
from flared.domain.times import DAY, HOUR
from flared.models.consensus.activity import (
    MAX_AGE,
    WEEK,
    Exposure,
    Features,
    between,
    by_age,
    fading,
    log_rate,
    younger,
)
from flared.models.consensus.rates import expected_flares
from flared.snapshot.indexes import compound, last_of_each, take
from flared.snapshot.snapshot import Snapshot

_RECENT = {"4h": 4 * HOUR, "12h": 12 * HOUR, "36h": 36 * HOUR, "4d": 4 * DAY}
_PAST = {
    "month": fading(25 * DAY, MAX_AGE),
    "last_rotation": between(23 * DAY, 29 * DAY),
    "far_side": between(13 * DAY, 21 * DAY),
}
_REGION_TARGETS = Targets.of(["C1", "M1", "X1"], ["0h-24h", "48h-72h"])


def disk_features(snapshot: Snapshot, exposure: Exposure, recent: Columns) -> Features:
    """``recent`` holds the flares of the last week."""
    flares = Columns.of(snapshot.flares(MAX_AGE), "sample", "age", "flux")
    past = by_age(flares, len(snapshot.issue_times), "c", "m")
    return {
        **_flaring(snapshot, recent, exposure),
        **_by_place(snapshot, recent, exposure),
        **_background(snapshot, recent, exposure),
        **{
            f"past.{measure}.{name}": log_rate(sums, kernel, exposure.past_days(kernel))
            for name, kernel in _PAST.items()
            for measure, sums in past.items()
        },
    }


def region_totals(parameters: Floats, issues: Ints, numbered: Mask, known: Mask) -> Features:
    """What the regions add up to, at the issue times for which they are ``known``.

    Every unnumbered patch in the archive went on to get a number; live, most are specks that never
    will. So such a patch counts only in proportion to its own chance of a C flare.
    """
    expected = expected_flares(parameters, _REGION_TARGETS)
    expected *= np.where(numbered, 1, -np.expm1(-expected[:, 0, 0]))[:, None, None]
    features = {}
    for i, flare_class in enumerate(_REGION_TARGETS.classes):
        for j, window in enumerate(_REGION_TARGETS.windows):
            total = np.bincount(issues, expected[:, i, j], len(known))
            unexplained = 0.03 * 1e-6 / flare_class.flux
            name = f"regions.{flare_class}.{window}"
            features[name] = np.where(known, np.log(total + unexplained), np.nan)
    return features


def _flaring(snapshot: Snapshot, flares: Columns, exposure: Exposure) -> Features:
    count = len(snapshot.issue_times)
    sums = by_age(flares, count, "c", "c5", "m", "power", "fluence", "magnitude")
    sums["unnumbered"] = by_age(flares.rows(flares["noaa"] == 0), count, "power")["power"]
    magnitude = sums.pop("magnitude")
    features: Features = {}
    for name, timescale in _RECENT.items():
        kernel = fading(timescale)
        days = exposure.days(kernel)
        features |= {f"flares.{it}.{name}": log_rate(sums[it], kernel, days) for it in sums}
        # The mean size of flares, pulled towards the usual by two imaginary ones.
        mean = (magnitude @ kernel + 2 * 0.8) / (sums["c"] @ kernel + 2)
        features[f"flares.size.{name}"] = np.where(np.isnan(days), np.nan, mean)
    return features


def _by_place(snapshot: Snapshot, flares: Columns, exposure: Exposure) -> Features:
    """Recent flaring by where its regions are now: rotated off, staying, or coming into view."""
    entries = Columns.of(snapshot.summaries(2 * WEEK), "sample", "noaa", "age", "longitude")
    places = compound(entries["sample"], entries["noaa"])
    newest = last_of_each(places, -entries["age"])
    group = pd.Index(places[newest]).get_indexer(
        pd.Index(compound(flares["sample"], flares["noaa"]))
    )
    longitude = take(entries["longitude"][newest], group)
    kernel = fading(1.5 * DAY)
    days = np.where(snapshot.has_summary(), exposure.days(kernel), np.nan)
    zones = {
        "gone": longitude > 90,
        "staying": longitude < 75,
        "arriving": (flares["noaa"] > 0) & ~(longitude > -60),
    }
    return {
        f"rotation.{name}": log_rate(
            by_age(flares.rows(zone), len(days), "power")["power"], kernel, days
        )
        for name, zone in zones.items()
    }


def _background(snapshot: Snapshot, flares: Columns, exposure: Exposure) -> Features:
    """No flare is listed below the X-ray background, so the smallest one stands in for it."""
    lacks_small = snapshot.flare_list_floor() > 1e-6
    features = {}
    for name, age in {"1d": DAY, "3d": 3 * DAY}.items():
        listed, smallest = younger(flares, age), np.full(len(lacks_small), np.nan)
        np.fmin.at(smallest, listed["sample"], listed["flux"])
        level = np.nan_to_num(smallest)
        unknown = lacks_small | np.isnan(exposure.days(between(0, age)))
        features[f"background.{name}"] = np.where(unknown, np.nan, np.log(level.clip(1e-7, 5e-6)))
    return features
