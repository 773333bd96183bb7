"""What the model knows of the whole disk. An unknown feature is NaN."""

import numpy as np

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.targets import Targets
from flared.domain.times import DAY, HOUR
from flared.models.consensus.activity import MAX_AGE, Exposure, between, by_age, fading, log_rate
from flared.models.consensus.rates import expected_flares
from flared.models.consensus.region_features import HISTORY, Features
from flared.snapshot.snapshot import Snapshot

_RECENT = {"4h": 4 * HOUR, "12h": 12 * HOUR, "36h": 36 * HOUR, "4d": 4 * DAY}
_PAST = {
    "month": fading(25 * DAY),
    "last_rotation": between(23 * DAY, 29 * DAY),
    "far_side": between(13 * DAY, 21 * DAY),
}
_REGION_TARGETS = Targets.of(["C1", "M1", "X1"], ["0h-24h", "48h-72h"])


def disk_features(snapshot: Snapshot, exposure: Exposure) -> Features:
    count, flares = len(snapshot.issue_times), snapshot.flares(MAX_AGE)
    everyones = by_age(flares, count)
    recent = flares[flares["age"] < HISTORY]
    nobodys = by_age(recent[recent["noaa"] == 0], count)
    features = {}
    for name, timescale in _RECENT.items():
        kernel = fading(timescale, HISTORY)
        days = exposure.days(kernel)
        for measure in ("c", "c5", "m", "power"):
            features[f"flares.{measure}.{name}"] = log_rate(everyones[measure], kernel, days)
        features[f"unnumbered.power.{name}"] = log_rate(nobodys["power"], kernel, days)
    for name, kernel in _PAST.items():
        for measure in ("c", "m"):
            features[f"past.{measure}.{name}"] = log_rate(
                everyones[measure], kernel, exposure.days(kernel)
            )
    partial_list = snapshot.flare_list_floor() > 1e-6
    for name, age in {"1d": DAY, "3d": 3 * DAY}.items():
        # No flare is listed below the background, so the smallest one stands in for it.
        smallest = np.full(count, np.inf)
        listed = recent[recent["age"] < age]
        np.minimum.at(smallest, listed["sample"], listed["flux"])
        kernel = between(0, age)
        days = np.where(partial_list, np.nan, exposure.days(kernel))
        background = np.log(np.clip(np.where(np.isinf(smallest), 0, smallest), 1e-7, 5e-6))
        features[f"background.level.{name}"] = np.where(np.isnan(days), np.nan, background)
        features[f"background.small.{name}"] = log_rate(everyones["small"], kernel, days)
    return features


def region_totals(parameters: Floats, issues: Ints, known: Mask) -> Features:
    """What the regions add up to, at the issue times for which they are ``known``."""
    expected = expected_flares(parameters, _REGION_TARGETS)
    features = {}
    for i, flare_class in enumerate(_REGION_TARGETS.classes):
        for j, window in enumerate(_REGION_TARGETS.windows):
            total = np.bincount(issues, expected[:, i, j], len(known))
            floor = 0.03 * 1e-6 / flare_class.flux
            features[f"regions.{flare_class}.{window}"] = np.where(
                known, np.log(total + floor), np.nan
            )
    return features
