"""How far the live inputs lie from those that a model was trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from flared.domain.forecasts import PROFILE_LEVELS, InputProfile
from flared.domain.sharp import JSOC_KEYWORDS
from flared.domain.tables import SHARP
from flared.domain.times import DAY
from flared.snapshot.sharp import record_quality
from flared.store.observations import ObservationStore
from flared.verify.outcomes import Outcomes

LIVE_PERIOD = 7 * DAY

_KEYWORDS = [it for it in JSOC_KEYWORDS if it not in ("LAT_FWT", "LON_FWT")]
# These grow with a region, so together they tell how large the regions of the moment are.
_SIZE_KEYWORDS = ("USFLUX", "TOTUSJH", "TOTUSJZ", "TOTPOT", "ABSNJZH", "SAVNCPP", "AREA_ACR")
# The lower quantiles of a signed keyword's magnitude are noise around zero.
_UPPER = slice(PROFILE_LEVELS.index(0.5), None)
_MAX_DAYS_READ = 500
# A few regions are themselves, and no sample of anything.
_MIN_PATCHES = 4
_MIN_FLARES = 20
_MIN_FLUX = 1e-6


@dataclass(frozen=True)
class Drift:
    """The last days' inputs beside the training period's.

    Attributes:
        decades: For each keyword, the mean log₁₀ of its upper quantiles over those expected.
            A change of unit by a factor of ten reads about ±1.
    """

    live: InputProfile
    training: InputProfile
    decades: dict[str, float]


def profile(store: ObservationStore, start: int, end: int) -> InputProfile:
    """Describe a period's inputs. Of a long one, evenly spaced days are read.

    Only usable records of numbered patches count: the definitive archive has no others, while most
    live patches are specks without a number.
    """
    step = ((end - start) // (_MAX_DAYS_READ * DAY) + 1) * DAY
    days = (store.current(SHARP, it, min(it + DAY - 1, end)) for it in range(start, end + 1, step))
    records = pd.concat(map(_comparable, days))
    with_region = _share_with_region(store, start, end)
    if len(records.drop_duplicates(["nrt", "harp"])) < _MIN_PATCHES:
        return InputProfile({}, {}, with_region)
    sizes = {it: records[it][records[it].abs() > 0].abs().astype(float) for it in _KEYWORDS}
    quantiles = {
        keyword: tuple(float(f"{it:.3g}") for it in np.quantile(values, PROFILE_LEVELS))
        for keyword, values in sizes.items()
        if len(values)
    }
    missing = {it: round(float(records[it].isna().mean()), 4) for it in _KEYWORDS}
    return InputProfile(quantiles, missing, with_region)


def drift(store: ObservationStore, training: InputProfile, now: int) -> Drift:
    live = profile(store, now - LIVE_PERIOD, now)
    return Drift(live, training, decades_off(live, training))


def decades_off(live: InputProfile, training: InputProfile) -> dict[str, float]:
    """A week of small regions lowers all the size keywords at once. That is the Sun, and no drift.

    So each is set against the training quantile at which the middle one of them stands.
    """
    shared = [it for it in training.quantiles if it in live.quantiles]
    seen = {it: np.log10(live.quantiles[it][_UPPER]) for it in shared}
    trained = {it: np.log10(training.quantiles[it]) for it in shared}
    expected = {it: trained[it][_UPPER] for it in shared}
    if sizes := [it for it in _SIZE_KEYWORDS if it in shared]:
        levels = np.median([np.interp(seen[it], trained[it], PROFILE_LEVELS) for it in sizes], 0)
        expected |= {it: np.interp(levels, PROFILE_LEVELS, trained[it]) for it in sizes}
    return {it: float(np.mean(seen[it] - expected[it])) for it in shared}


def _comparable(records: pd.DataFrame) -> pd.DataFrame:
    return records[record_quality(records)[1] & (records["noaa"] != "").to_numpy()]


def _share_with_region(store: ObservationStore, start: int, end: int) -> float | None:
    """The last day's flares are left out, because their numbers may be yet to come."""
    flares = Outcomes(store, start, end).flares
    flares = flares[flares["peak"].between(start, end - DAY) & (flares["flux"] >= _MIN_FLUX)]
    return round(float((flares["noaa"] > 0).mean()), 4) if len(flares) >= _MIN_FLARES else None
