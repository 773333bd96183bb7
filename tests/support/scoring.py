"""Made-up forecasts and flares, for tests of verification."""

import numpy as np
import pandas as pd

from flared.domain.forecasts import Forecasts
from flared.domain.tables import FLARE_REGIONS, FLARES, Coverage, Records
from flared.domain.targets import Targets
from flared.domain.times import HOUR
from flared.verify.league import league_table
from flared.verify.live import due_days, score_day

NEXT_DAY_M = Targets.of(["M1"], ["0h-24h"])
DISK = (0, "")


def forecast(state, model, issued_at, answers, targets=NEXT_DAY_M, schedule="cycle"):
    """Store a probability for each (harp, noaa) of ``answers``."""
    samples = pd.DataFrame(
        {
            "issued_at": issued_at,
            "scope": ["disk" if it == DISK else "region" for it in answers],
            "nrt": [int(harp > 0) for harp, _ in answers],
            "harp": [harp for harp, _ in answers],
            "noaa": [noaa for _, noaa in answers],
        }
    )
    probability = np.array([np.broadcast_to(it, targets.shape) for it in answers.values()], float)
    state.forecasts.save(issued_at, Forecasts(model, "1", targets, samples, probability), schedule)


def flare(state, peak, flux=2e-5, noaa=None):
    row = {"time": peak, "start": peak - 600, "peak": peak, "end": peak + HOUR, "flux": flux}
    state.observations.receive(Records(FLARES, pd.DataFrame([row])))
    if noaa:
        number_flare(state, peak, noaa)


def number_flare(state, peak, noaa):
    state.observations.receive(Records(FLARE_REGIONS, pd.DataFrame([{"time": peak, "noaa": noaa}])))


def cover(state, start, end):
    state.observations.load_coverage(Coverage(start, end))


def scored(state, official="a", days=365):
    """Score what is due. The standings, by (model, subject, class, window)."""
    for day in due_days(state):
        score_day(state, day)
    return {(it.model, *map(str, it.contest[1:])): it for it in league_table(state, official, days)}
