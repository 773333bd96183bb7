"""A simulated Sun. Each day is drawn from the seed alone, so it can run for as long as wanted."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pandas as pd

from flared.demo.regions import CLASS_SIZES, Region
from flared.domain.arrays import Floats, Ints
from flared.domain.arrivals import DELAYS
from flared.domain.positions import DEGREES_PER_SECOND
from flared.domain.region_numbers import expected_noaa_number
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, REGIONS, SHARP, SWPC_FORECASTS, Table
from flared.domain.targets import SWPC_ISSUE_HOUR
from flared.domain.times import DAY, HOUR, MINUTE

# Some regions are born behind the east limb, so that they come round fully grown.
_BIRTH_LONGITUDES = (-170, 60)
_LIFE_DAYS = 21
_MOST_BIRTHS_A_DAY = 3
_PAST_DAYS = 31
_CACHED_DAYS = 2 * (_PAST_DAYS + _LIFE_DAYS)
_BACKGROUND = 5e-7

_GIANT_AGE = 9 * DAY
# Minutes from the newest flux that can be seen at the start to each peak, and its flux.
_GIANT_FLARES = {-3100: 3.4e-5, -1750: 1.2e-4, -980: 6.1e-5, -410: 2.2e-5, 5: 2.4e-4}

Frames = Mapping[Table, pd.DataFrame]


class SimulatedSun:
    """A sky whose past reaches back a month before ``start``.

    At ``start`` a giant region is near the middle of the disk, and its next X flare is rising:
    the flux that can be seen is past M5, and the next minute's is past X1.
    """

    def __init__(self, start: int, seed: int = 0) -> None:
        self._start = start
        self._seed = seed
        self._first_day = start // DAY - _PAST_DAYS - _LIFE_DAYS
        self._births = lru_cache(_CACHED_DAYS)(self._draw_births)
        self._days = lru_cache(_CACHED_DAYS)(self._draw_day)

    def __call__(self, table: Table, since: int, until: int) -> pd.DataFrame:
        first = max(since // DAY, self._first_day + _LIFE_DAYS)
        days = range(first, max(until // DAY, first) + 1)
        rows = pd.concat([self._days(day)[table] for day in days], ignore_index=True)
        return rows[rows["time"].between(since, until)]

    def _draw_day(self, day: int) -> Frames:
        lives = [life for it in range(day - _LIFE_DAYS, day + 2) for life in self._births(it)]
        sharp, flares, regions = (
            pd.concat([life[table] for life in lives], ignore_index=True)
            for table in (SHARP, FLARES, REGIONS)
        )
        minutes = np.arange(day * DAY, (day + 1) * DAY, MINUTE)
        frames = {
            SHARP: sharp,
            FLARES: flares,
            FLARE_REGIONS: flares,
            REGIONS: regions,
            FLUX: _flux(minutes, flares, self._random("flux", day)),
            SWPC_FORECASTS: _outlook(day * DAY, regions),
        }
        return {
            table: table.conform(rows[rows["time"] // DAY == day].sort_values("time"))
            for table, rows in frames.items()
        }

    def _draw_births(self, day: int) -> list[Frames]:
        random = self._random("regions", day)
        count = np.clip(random.poisson(0.8), 1 - day % 2, _MOST_BIRTHS_A_DAY - 1)
        regions = [
            Region(
                *self._numbers(day, place),
                born=day * DAY + int(random.integers(DAY)),
                latitude=random.choice([-1, 1]) * random.uniform(6, 26),
                longitude=random.uniform(*_BIRTH_LONGITUDES),
                greatest_size=np.clip(random.normal(0.1, 0.35), -0.6, 0.8),
                complexity=np.clip(random.normal(0, 0.7), -1.5, 1.5),
            )
            for place in range(count)
        ]
        lives = [_life(region, random) for region in regions]
        if day == (self._start - _GIANT_AGE) // DAY:
            lives.append(self._giant(day, random))
        return lives

    def _giant(self, day: int, random: np.random.Generator) -> Frames:
        giant = Region(
            *self._numbers(day, _MOST_BIRTHS_A_DAY - 1),
            born=self._start - _GIANT_AGE,
            latitude=-13,
            longitude=-10 - _GIANT_AGE * DEGREES_PER_SECOND,
            greatest_size=0.95,
            complexity=1.2,
        )
        life = _life(giant, random)
        seen = (self._start - DELAYS[FLUX]) // MINUTE * MINUTE
        peaks = seen + MINUTE * np.array(list(_GIANT_FLARES))
        staged = giant.flares_at(peaks, np.array(list(_GIANT_FLARES.values())))
        by_chance = life[FLARES][(life[FLARES]["peak"] - seen).abs() > 2 * HOUR]
        return {**life, FLARES: pd.concat([by_chance, staged])}

    def _numbers(self, day: int, place: int) -> tuple[int, int]:
        """A HARP number and a NOAA number."""
        serial = 1 + (day - self._first_day) * _MOST_BIRTHS_A_DAY + place
        return serial, expected_noaa_number(self._start) + serial

    def _random(self, purpose: str, day: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, day - self._first_day, *purpose.encode()])


def _life(region: Region, random: np.random.Generator) -> Frames:
    return {SHARP: region.sharp(random), FLARES: region.flares(random), REGIONS: region.summaries()}


def _flux(minutes: Ints, flares: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    swell = 1 + 0.2 * np.sin(2 * np.pi * minutes / (2.3 * DAY))
    background = _BACKGROUND * swell * random.normal(1, 0.01, len(minutes))
    near = flares[flares["peak"].between(minutes[0] - DAY, minutes[-1] + HOUR)]
    start, peak, end, flux = (near[[it]].to_numpy() for it in ("start", "peak", "end", "flux"))
    shape = _flare_shape((minutes - peak) / np.where(minutes < peak, peak - start, end - peak))
    long = background + ((flux - background) * shape).max(axis=0, initial=0)
    # Hotter plasma is brighter, and brighter still in the short band.
    short = long * np.minimum(0.03 * (long / 1e-6) ** 0.45, 0.4)
    return pd.DataFrame({"time": minutes, "satellite": 0, "short": short, "long": long})


def _flare_shape(phase: Floats) -> Floats:
    """Near 0 at the start (phase -1), 1 at the peak, and a half at the end (phase 1)."""
    return np.where(phase < 0, np.exp(-7 * phase**2), 0.5 ** np.abs(phase))


def _outlook(midnight: int, regions: pd.DataFrame) -> pd.DataFrame:
    """The whole disk's chances from its regions', the same for each of three days."""
    today = regions[regions["time"] == midnight]
    chances = {it: np.clip(1 - np.prod(1 - today[it].to_numpy()), 0.01, 0.99) for it in CLASS_SIZES}
    return pd.DataFrame(
        {"time": midnight + SWPC_ISSUE_HOUR * HOUR, "lead_day": [1, 2, 3], **chances}
    )
