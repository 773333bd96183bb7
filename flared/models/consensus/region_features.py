"""What the model knows of each region. A feature is named ``topic.detail``; unknown is NaN."""

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.columns import Columns
from flared.domain.positions import DEGREES_PER_SECOND
from flared.domain.times import DAY, HOUR
from flared.models.consensus.activity import WEEK, Exposure, Features, by_age, fading, log_rate
from flared.snapshot.snapshot import Snapshot

_TIMESCALES = {"6h": 6 * HOUR, "1d": DAY, "4d": 4 * DAY}

# For each keyword that spans orders of magnitude, the size below which it is noise.
_FLOORS = {
    "USFLUX": 1e20,
    "TOTUSJH": 10.0,
    "TOTUSJZ": 2e11,
    "ABSNJZH": 10.0,
    "SAVNCPP": 5e11,
    "TOTPOT": 1e21,
    "MEANPOT": 500.0,
}
_LEVELS = ("R_VALUE", "MEANGAM", "MEANGBT", "MEANGBZ", "MEANGBH", "MEANSHR")
_TRENDS = ("USFLUX", "TOTUSJH", "TOTPOT", "ABSNJZH", "R_VALUE")
# Spans of 12-minute steps, counted back from the newest of two days.
_EARLIER = {"2h": slice(-15, -8), "6h": slice(-40, -25), "24h": slice(-128, -113), "45h": slice(30)}

# McIntosh's three letters, in order of complexity.
_ZURICH: dict[str, float] = {"A": 0, "H": 0.5, "B": 1, "C": 2, "D": 3, "E": 4, "F": 5}
_PENUMBRA = {"x": 0, "r": 1, "s": 1.5, "a": 2, "h": 2.5, "k": 4}
_COMPACTNESS: dict[str, float] = {"x": 0, "o": 1, "i": 2, "c": 3}


def region_features(snapshot: Snapshot, exposure: Exposure, recent: Columns) -> Features:
    """``recent`` holds the disk's flares of the last week."""
    features = {**_field(snapshot), **_spots(snapshot), **_position(snapshot)}
    return features | _flaring(snapshot, exposure, recent, features)


def _mean(values: Floats) -> Floats:
    count = np.isfinite(values).sum(axis=-1)
    return np.nansum(values, axis=-1) / np.where(count > 0, count, np.nan)


def _scaled(keyword: str, values: Floats) -> Floats:
    values = values.astype(np.float64)
    return np.log(np.abs(values) + _FLOORS[keyword]) if keyword in _FLOORS else values


def _field(snapshot: Snapshot) -> Features:
    keywords = [*_FLOORS, *_LEVELS]
    last_hour = _mean(snapshot.sharp(keywords, 5))
    features = {f"field.{it}": _scaled(it, last_hour[:, i]) for i, it in enumerate(keywords)}
    for keyword, values in zip(_TRENDS, snapshot.sharp(_TRENDS, 240).swapaxes(0, 1), strict=True):
        for name, steps in _EARLIER.items():
            change = features[f"field.{keyword}"] - _scaled(keyword, _mean(values[:, steps]))
            features[f"growth.{keyword}.{name}"] = np.tanh(change)
        lately = _scaled(keyword, values[:, -35:])
        restlessness = _mean(np.abs(lately[:, 5:] - lately[:, :-5]))
        features[f"growth.{keyword}.hourly"] = np.log(restlessness + 0.01)
    features["field.strong_neutral_line"] = np.maximum(features["field.R_VALUE"] - 3.5, 0)
    features["field.age"] = snapshot.sharp_age() / DAY
    return features


def _per_region(entries: Columns, values: Floats, count: int, combine: np.ufunc) -> Floats:
    """Combines the values of a region's spot groups; NaN for a region that has none."""
    combined = np.full(count, np.nan)
    present, first = np.unique(entries["sample"], return_index=True)
    combined[present] = combine.reduceat(values, first)
    return combined


def _spots(snapshot: Snapshot) -> Features:
    count, today = len(snapshot.regions), Columns.of(snapshot.region_summaries())
    yesterday = Columns.of(snapshot.region_summaries(earlier=DAY), "sample", "area", "spots")

    def log_total(entries: Columns, column: str, floor: float) -> Floats:
        return np.log(_per_region(entries, entries[column], count, np.add) + floor)

    def highest(values: list[float]) -> Floats:
        return _per_region(today, np.array(values, float), count, np.fmax)

    features = {
        "spots.area": log_total(today, "area", 10),
        "spots.count": log_total(today, "spots", 1),
        "spots.extent": log_total(today, "extent", 2),
        "spots.age": highest(today["age"].tolist()) / DAY,
    }
    features["spot_growth.area"] = features["spots.area"] - log_total(yesterday, "area", 10)
    features["spot_growth.count"] = features["spots.count"] - log_total(yesterday, "spots", 1)
    for place, (name, ranks) in enumerate(
        {"zurich": _ZURICH, "penumbra": _PENUMBRA, "compactness": _COMPACTNESS}.items()
    ):
        letters = [it[place : place + 1] for it in today["mcintosh"]]
        features[f"spots.{name}"] = highest([ranks.get(it, np.nan) for it in letters])
    for name in ("Beta", "Gamma", "Delta"):
        present = [name in it if it else np.nan for it in today["hale"]]
        features[f"magnetic_class.{name.lower()}"] = highest(present)
    return features


def _position(snapshot: Snapshot) -> Features:
    longitude = snapshot.regions["longitude"].to_numpy()
    features = {"position.foreshortening": np.minimum(np.abs(longitude) / 90, 1) ** 2}
    features["position.latitude"] = np.abs(snapshot.regions["latitude"].to_numpy())
    features["position.east_limb"] = np.clip((-50 - longitude) / 30, 0, 1)
    for days in (0.5, 1.5, 2.5, 5):
        then = longitude + days * DAY * DEGREES_PER_SECOND
        features[f"position.gone_in_{days}d"] = np.clip((then - 80) / 25, 0, 1)
    return features


def _flaring(snapshot: Snapshot, exposure: Exposure, flares: Columns, known: Features) -> Features:
    count, issues = len(snapshot.issue_times), snapshot.region_issues
    own_flares = Columns.of(snapshot.region_flares(WEEK), "sample", "age", "flux")
    own = by_age(own_flares, len(issues), "small", "c", "c5", "m", "power")
    nobodys = by_age(flares.rows(flares["noaa"] == 0), count, "c", "power")
    share = _share_of_unnumbered(snapshot, own["c"] @ fading(2 * DAY), known)
    likely_power = own["power"] + share[:, None] * nobodys["power"][issues]
    lacks_small = snapshot.flare_list_floor()[issues] > 1e-6
    features = {}
    for name, timescale in _TIMESCALES.items():
        kernel = fading(timescale)
        days = exposure.days(kernel)
        for measure, sums in {**own, "likely_power": likely_power}.items():
            features[f"flares.{measure}.{name}"] = log_rate(sums, kernel, days[issues])
        features[f"flares.small.{name}"][lacks_small] = np.nan
        features[f"context.unnumbered.{name}"] = log_rate(nobodys["c"], kernel, days)[issues]
    kernel = fading(1.5 * HOUR)
    features["flares.likely_power.90m"] = log_rate(
        likely_power, kernel, exposure.days(kernel)[issues]
    )
    kernel = fading(2 * DAY)
    disk = log_rate(by_age(flares, count, "c")["c"], kernel, exposure.days(kernel))[issues]
    features["context.disk"] = disk
    # Without a position, a long record of flaring is the best sign that the limb is near.
    oldest = ((own["c"] + own["small"] > 0) * np.arange(own["c"].shape[1])).max(axis=1)
    features["flares.for_how_long"] = np.where(np.isnan(disk), np.nan, oldest)
    return features


def _share_of_unnumbered(snapshot: Snapshot, recent_flares: Floats, known: Features) -> Floats:
    """Each region's share of the flares that have no number yet, by how active it looks."""
    size = np.fmax(np.exp(known["field.TOTUSJH"]) / 1500, np.exp(known["spots.area"]) / 300)
    weight = recent_flares + np.nan_to_num(size) ** 1.5
    issues = snapshot.region_issues
    behind_the_limb = 1.0
    return (
        weight / (np.bincount(issues, weight, len(snapshot.issue_times)) + behind_the_limb)[issues]
    )
