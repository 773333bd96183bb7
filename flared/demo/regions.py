"""One simulated active region, from its emergence to the west limb.

Keywords follow least-squares fits to the SHARP records of 2010–2015. Flare rates are only
plausible, so nothing learnt or scored on them says anything about the Sun.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints
from flared.domain.positions import DEGREES_PER_SECOND
from flared.domain.sharp import CADENCE
from flared.domain.tai import tai_to_utc, utc_to_tai
from flared.domain.times import DAY, HOUR, MINUTE

LIMB = 90.0
# The flux above which each class counts, in units of C1. Rates fall in proportion to it.
CLASS_SIZES = {"p_c": 1, "p_m": 10, "p_x": 100}

# log10 of each keyword's magnitude: at 1e22 Mx, per decade of flux, and per unit of complexity.
_FITS = {
    "USFLUX": (22.0, 1.0, 0.0),
    "TOTUSJH": (2.81, 0.96, 0.05),
    "TOTUSJZ": (13.13, 0.95, 0.04),
    "ABSNJZH": (1.64, 0.91, 0.17),
    "SAVNCPP": (12.43, 0.79, 0.06),
    "TOTPOT": (22.96, 1.29, 0.27),
    "SHRGT45": (1.11, 0.47, 0.43),
    "MEANGAM": (1.58, 0.06, 0.09),
    "MEANGBT": (2.01, -0.09, 0.0),
    "MEANGBZ": (2.02, -0.08, 0.0),
    "MEANGBH": (1.70, -0.05, 0.07),
    "MEANJZH": (-2.55, -0.08, 0.17),
    "MEANJZD": (-0.85, -0.38, 0.02),
    "MEANALP": (-2.12, -0.07, 0.06),
    "MEANPOT": (3.64, 0.31, 0.27),
    "MEANSHR": (1.48, 0.09, 0.10),
    "AREA_ACR": (2.63, 0.83, 0.06),
}
_SIGNED = ("MEANJZH", "MEANJZD", "MEANALP")
_NO_COSMIC_RAY_LIST = 0x400
_NUMBERED_AFTER = 12 * HOUR
_SMALLEST_SIZE = -2.0


@dataclass(frozen=True)
class Region:
    """What is fixed at a region's birth.

    Attributes:
        longitude: Degrees west of the central meridian when it is born.
        greatest_size: log10 of its greatest flux, in units of 1e22 Mx.
        complexity: How much free energy it has for its size, in standard deviations.
    """

    harp: int
    noaa: int
    born: int
    latitude: float
    longitude: float
    greatest_size: float
    complexity: float

    def longitudes(self, times: Ints) -> Floats:
        return self.longitude + (times - self.born) * DEGREES_PER_SECOND

    def sizes(self, times: Ints) -> Floats:
        """It emerges within days and decays over weeks, the sooner the smaller it is."""
        days = np.maximum(times - self.born, 1) / DAY
        decay_days = 15 * 10**self.greatest_size
        return self.greatest_size + 1.5 * np.log10(1 - np.exp(-days / 1.5)) - days / decay_days / 2

    def daily_rates(self, times: Ints) -> Floats:
        """Flares of C1 or more."""
        return 10 ** (1.2 * self.sizes(times) + 0.25 * self.complexity - 0.3)

    def visible(self, step: int) -> Ints:
        """Every multiple of ``step`` at which it can be seen."""
        sets = self.born + int((LIMB - self.longitude) / DEGREES_PER_SECOND)
        times = np.arange(self.born // step + 1, sets // step + 1) * step
        return times[(self.longitudes(times) > -LIMB) & (self.sizes(times) > _SMALLEST_SIZE)]

    def sharp(self, random: np.random.Generator) -> pd.DataFrame:
        slots = self.visible(CADENCE)
        times = tai_to_utc(utc_to_tai(slots) // CADENCE * CADENCE)
        size = self.sizes(times) + random.normal(0, 0.002, len(times)).cumsum()
        complexity = self.complexity + random.normal(0, 0.008, len(times)).cumsum()
        keywords = {
            name: 10 ** (base + a * size + b * complexity + random.normal(0, 0.01, len(times)))
            for name, (base, a, b) in _FITS.items()
        }
        keywords.update({it: -np.sign(self.latitude) * keywords[it] for it in _SIGNED})
        r_value = 3.45 + 1.35 * size + 0.25 * complexity + random.normal(0, 0.03, len(times))
        return pd.DataFrame(keywords).assign(
            time=times,
            nrt=1,
            harp=self.harp,
            noaa=np.where(times > self.born + _NUMBERED_AFTER, str(self.noaa), ""),
            quality=_NO_COSMIC_RAY_LIST,
            R_VALUE=np.where(r_value > 1.5, r_value, 0),
            SHRGT45=np.minimum(keywords["SHRGT45"], 65),
            AREA=5 * keywords["AREA_ACR"],
            LAT_FWT=self.latitude,
            LON_FWT=self.longitudes(times),
        )

    def flares(self, random: np.random.Generator) -> pd.DataFrame:
        minutes = self.visible(MINUTE)
        peaks = minutes[random.random(len(minutes)) < self.daily_rates(minutes) * MINUTE / DAY]
        return self.flares_at(peaks, np.minimum(1e-6 / (1 - random.random(len(peaks))), 8e-4))

    def flares_at(self, peaks: Ints, fluxes: Floats) -> pd.DataFrame:
        """Stronger flares last longer."""
        rise = np.round(5 + 3 * np.log10(fluxes / 1e-6)) * MINUTE
        times = {"time": peaks, "start": peaks - rise, "peak": peaks, "end": peaks + rise}
        return pd.DataFrame({**times, "flux": fluxes, "noaa": self.noaa})

    def summaries(self) -> pd.DataFrame:
        days = self.visible(DAY)
        days = days[days > self.born + _NUMBERED_AFTER]
        size, rate = self.sizes(days), self.daily_rates(days)
        area = np.round(70 * 10 ** (1.2 * size), -1)
        grade = np.digitize(size + 0.15 * self.complexity, [-0.6, -0.3, 0.1, 0.45, 0.8])
        spotted = area > 0
        mcintosh = np.array(["Axx", "Bxo", "Cso", "Dai", "Eki", "Fkc"])
        hale = np.array(["Alpha", "Beta", "Beta", "Beta", "Beta-Gamma", "Beta-Gamma-Delta"])
        return pd.DataFrame(
            {
                "time": days,
                "noaa": self.noaa,
                "latitude": round(self.latitude),
                "longitude": self.longitudes(days).round(),
                "area": np.where(spotted, area, np.nan),
                "extent": np.where(spotted, 1 + 3 * grade, np.nan),
                "spots": np.where(spotted, np.ceil(6 * 10**size), np.nan),
                "mcintosh": np.where(spotted, mcintosh[grade], ""),
                "hale": np.where(spotted, hale[grade], ""),
                **{name: -np.expm1(-rate / it) for name, it in CLASS_SIZES.items()},
            }
        )
