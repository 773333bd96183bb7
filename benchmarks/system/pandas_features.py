"""The features of ``consensus`` as one would write them with pandas, for one issue time.

It covers only what the benchmark's Sun holds: numbered regions, each with current keywords and a
summary, and a week of flares. The age bins and their kernels are flared's own.
"""

import numpy as np
import pandas as pd

from flared.domain.positions import DEGREES_PER_SECOND
from flared.domain.times import DAY, HOUR, MINUTE
from flared.models.consensus.activity import AGE_EDGES, LISTED, MAX_AGE, WEEK, between, fading

FLOORS = pd.Series(
    {
        "USFLUX": 1e20,
        "TOTUSJH": 10,
        "TOTUSJZ": 2e11,
        "ABSNJZH": 10,
        "SAVNCPP": 5e11,
        "TOTPOT": 1e21,
        "MEANPOT": 500,
    }
)
LEVELS = ["R_VALUE", "MEANGAM", "MEANGBT", "MEANGBZ", "MEANGBH", "MEANSHR"]
TRENDS = ["USFLUX", "TOTUSJH", "TOTPOT", "ABSNJZH", "R_VALUE"]
# In steps before the newest record.
EARLIER = {"2h": (8, 14), "6h": (25, 39), "24h": (113, 127), "45h": (210, 239)}
MCINTOSH = {
    "zurich": {"A": 0, "H": 0.5, "B": 1, "C": 2, "D": 3, "E": 4, "F": 5},
    "penumbra": {"x": 0, "r": 1, "s": 1.5, "a": 2, "h": 2.5, "k": 4},
    "compactness": {"x": 0, "o": 1, "i": 2, "c": 3},
}


def field(sharp: pd.DataFrame, now: int) -> pd.DataFrame:
    """``sharp`` has a row for each region and step, the oldest first."""
    back = sharp.index.get_level_values("back")

    def mean(newest: int, oldest: int, keywords: list[str]) -> pd.DataFrame:
        return _scaled(
            sharp.loc[(newest <= back) & (back <= oldest), keywords].groupby("noaa").mean()
        )

    level = mean(0, 4, [*FLOORS.index, *LEVELS])
    parts = [level.add_prefix("field.")]
    for name, steps in EARLIER.items():
        change = np.tanh(level[TRENDS] - mean(*steps, TRENDS))
        parts.append(change.add_prefix("growth.").add_suffix(f".{name}"))
    hourly = _scaled(sharp.loc[back < 35, TRENDS]).groupby("noaa").diff(5).abs()
    restless = np.log(hourly.groupby("noaa").mean() + 0.01)
    features = pd.concat([*parts, restless.add_prefix("growth.").add_suffix(".hourly")], axis=1)
    features["field.strong_neutral_line"] = (level["R_VALUE"] - 3.5).clip(lower=0)
    features["field.age"] = (now - sharp["time"].groupby("noaa").max()) / DAY
    return features


def _scaled(values: pd.DataFrame) -> pd.DataFrame:
    values = values.astype(float)
    wide = values.columns.intersection(FLOORS.index)
    values[wide] = np.log(values[wide].abs() + FLOORS[wide])
    return values


def spots(today: pd.DataFrame, yesterday: pd.DataFrame, now: int) -> pd.DataFrame:
    features = {
        "spots.area": np.log(today["area"] + 10),
        "spots.count": np.log(today["spots"] + 1),
        "spots.extent": np.log(today["extent"] + 2),
        "spots.age": (now - today["time"]) / DAY,
    }
    features["spot_growth.area"] = features["spots.area"] - np.log(yesterday["area"] + 10)
    features["spot_growth.count"] = features["spots.count"] - np.log(yesterday["spots"] + 1)
    for place, (name, ranks) in enumerate(MCINTOSH.items()):
        features[f"spots.{name}"] = today["mcintosh"].str[place].map(ranks)
    for name in ("Beta", "Gamma", "Delta"):
        features[f"magnetic_class.{name.lower()}"] = today["hale"].str.contains(name).astype(float)
    return pd.DataFrame(features)


def longitude_now(longitude: pd.Series, seen_at: pd.Series, now: int) -> pd.Series:
    return longitude + (now - seen_at) * DEGREES_PER_SECOND


def position(newest: pd.DataFrame, now: int) -> pd.DataFrame:
    longitude = longitude_now(newest["LON_FWT"], newest["time"], now).round(1)
    features = {
        "foreshortening": (longitude.abs() / 90).clip(upper=1) ** 2,
        "latitude": newest["LAT_FWT"].round(1).abs(),
        "east_limb": ((-50 - longitude) / 30).clip(0, 1),
    }
    for days in (0.5, 1.5, 2.5, 5):
        then = longitude + days * DAY * DEGREES_PER_SECOND
        features[f"gone_in_{days}d"] = ((then - 80) / 25).clip(0, 1)
    return pd.DataFrame(features).add_prefix("position.")


class Flaring:
    """Fading daily rates of the listed flares, over the ``known`` seconds before now."""

    def __init__(self, flares: pd.DataFrame, now: int, known: int) -> None:
        flux = flares["flux"]
        size = flux.clip(upper=3e-4) / 1e-6 * (flux >= LISTED)
        length = (flares["end"] - flares["start"]).clip(2 * MINUTE, 2 * HOUR) / (15 * MINUTE)
        measures = {
            "small": flux < LISTED,
            "c": flux >= LISTED,
            "c5": flux >= 5e-6,
            "m": flux >= 1e-5,
            "power": np.sqrt(size),
            "fluence": np.sqrt(size * length),
            "unnumbered": np.sqrt(size) * flares["noaa"].isna(),
            "nobodys": (flux >= LISTED) & flares["noaa"].isna(),
            "magnitude": np.log((flux / LISTED).clip(lower=1)),
        }
        self._measures = pd.DataFrame(measures).astype(float)
        self._flares = flares.assign(age=now - flares["peak"])
        self._bin = pd.cut(self._flares["age"], AGE_EDGES, right=False, labels=False)
        self._days = np.diff(AGE_EDGES.clip(max=known)) / DAY

    def of_regions(self, known: pd.DataFrame) -> pd.DataFrame:
        def own(kernel: np.ndarray) -> pd.DataFrame:
            return self._faded(kernel).groupby(noaa).sum().reindex(known.index, fill_value=0)

        noaa, features = self._flares["noaa"], {}
        size = np.fmax(np.exp(known["field.TOTUSJH"]) / 1500, np.exp(known["spots.area"]) / 300)
        weight = own(fading(2 * DAY))["c"] + size**1.5
        for name, timescale in {
            "90m": 1.5 * HOUR,
            "6h": 6 * HOUR,
            "1d": DAY,
            "4d": 4 * DAY,
        }.items():
            kernel = fading(timescale)
            sums, disk = own(kernel), self._faded(kernel).sum()
            sums["likely_power"] = sums["power"] + weight / (weight.sum() + 1) * disk["unnumbered"]
            rates = self._log_rate(sums, kernel)
            features |= {f"flares.{it}.{name}": rates[it] for it in rates}
            features[f"context.unnumbered.{name}"] = self._log_rate(disk["nobodys"], kernel)
        features["context.disk"] = self._log_rate(
            self._faded(fading(2 * DAY))["c"].sum(), fading(2 * DAY)
        )
        oldest = self._bin[self._flares["age"] < WEEK].groupby(noaa).max()
        features["flares.for_how_long"] = oldest.reindex(known.index, fill_value=0)
        return pd.DataFrame(features)

    def of_disk(self, longitudes: pd.Series) -> dict[str, float]:
        features, flares = {}, self._flares
        for name, hours in {"4h": 4, "12h": 12, "36h": 36, "4d": 96}.items():
            sums = self._faded(fading(hours * HOUR)).sum()
            rates = self._log_rate(sums, fading(hours * HOUR))
            features |= {f"flares.{it}.{name}": rate for it, rate in rates.items()}
            features[f"flares.size.{name}"] = (sums["magnitude"] + 1.6) / (sums["c"] + 2)
        longitude, kernel = flares["noaa"].map(longitudes), fading(1.5 * DAY)
        power = self._faded(kernel)["power"]
        zones = {
            "gone": longitude > 90,
            "staying": longitude < 75,
            "arriving": flares["noaa"].notna() & ~(longitude > -60),
        }
        for name, zone in zones.items():
            features[f"rotation.{name}"] = self._log_rate(power[zone].sum(), kernel)
        for days in (1, 3):
            smallest = flares.loc[flares["age"] < days * DAY, "flux"].min()
            features[f"background.{days}d"] = np.log(np.nan_to_num(smallest).clip(1e-7, 5e-6))
        for name, kernel in {
            "month": fading(25 * DAY, MAX_AGE),
            "last_rotation": between(23 * DAY, 29 * DAY),
            "far_side": between(13 * DAY, 21 * DAY),
        }.items():
            rates = self._log_rate(self._faded(kernel)[["c", "m"]].sum(), kernel)
            features |= {f"past.{it}.{name}": rate for it, rate in rates.items()}
        return features

    def _faded(self, kernel: np.ndarray) -> pd.DataFrame:
        return self._measures.mul(kernel[self._bin], axis=0)

    def _log_rate(self, sums: pd.DataFrame, kernel: np.ndarray) -> pd.DataFrame:
        days = self._days @ kernel
        return np.log(
            (sums + 0.3) / (days if 2 * days >= np.diff(AGE_EDGES) / DAY @ kernel else np.nan)
        )
