"""What holds now. Anything too old to pass for the present is left out."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from flared.config.settings import BUILT_IN_OFFICIAL, ForecastSettings
from flared.domain.columns import Columns
from flared.domain.forecasts import Forecasts, ModelCard, Outlook
from flared.domain.tables import FLUX, SWPC_FORECASTS
from flared.domain.times import DAY, MINUTE
from flared.forecast.stand_in import completed
from flared.snapshot.flux import first_satellite
from flared.snapshot.indexes import last_of_each
from flared.store.state import State

# SWPC's newest sample is three to five minutes old when it is published.
_MAX_FLUX_AGE = 15 * MINUTE

# Most patches have no spots. Those that are less likely than this to flare are only counted.
NOTABLE = 0.05


def current_forecasts(
    state: State, settings: ForecastSettings, cards: Mapping[str, ModelCard], at: int | None = None
) -> list[Forecasts]:
    """Each model's newest forecast, the official one first, unless it has missed two turns."""
    now = at or int(state.clock())
    found = {it.model: it for it in state.forecasts.latest(now - 2 * settings.every - MINUTE, now)}
    for name, card in cards.items():
        if card.every and name not in found and name != settings.official:
            slow = state.forecasts.latest(now - 2 * card.every - MINUTE, now, model=name)
            found |= {it.model: it for it in slow}
    return official_first(list(found.values()), settings.official)


def official_first(batches: list[Forecasts], official: str) -> list[Forecasts]:
    return sorted(batches, key=lambda it: (it.model != official, it.model))


def official_forecast(batches: list[Forecasts], official: str) -> Forecasts | None:
    """For people to read: the official model's answers, and the built-in's where it gave none."""
    found = {it.model: it for it in batches if len(it.samples)}
    own, spare = found.get(official), found.get(BUILT_IN_OFFICIAL)
    if not own or not spare or own is spare:
        return own or spare
    lead = own.samples["issued_at"].iloc[0] - spare.samples["issued_at"].iloc[0]
    return completed(own, spare) if lead == 0 else own if lead > 0 else spare


def ranked_outlooks(forecasts: Forecasts) -> list[Outlook]:
    """The disk, then the regions from the likeliest to flare."""
    return sorted(
        forecasts.outlooks(),
        key=lambda it: (it.scope != "disk", -max(it.probabilities.values(), default=0)),
    )


def is_notable(region: Outlook) -> bool:
    return bool(region.noaa) or max(region.probabilities.values(), default=0) >= NOTABLE


def current_flux(state: State) -> dict[str, float]:
    """The newest measured flux in W/m², for each band that has one."""
    now = int(state.clock())
    minutes = first_satellite(state.observations.read(FLUX, now - _MAX_FLUX_AGE, now))
    bands = Columns.of(minutes, "long", "short")
    measured = {band: flux[~np.isnan(flux)] for band, flux in bands.items()}
    return {band: float(flux[-1]) for band, flux in measured.items() if len(flux)}


def current_swpc_forecasts(state: State) -> pd.DataFrame:
    """SWPC's newest probabilities for today and each later UT day, by ``days_ahead``."""
    now = int(state.clock())
    issued = Columns.of(state.observations.current(SWPC_FORECASTS, now - 4 * DAY))
    ahead = issued["time"] // DAY + issued["lead_day"] - now // DAY
    newest = last_of_each(ahead, issued["time"])
    return issued.assign(days_ahead=ahead).rows(newest[ahead[newest] >= 0]).frame()
