"""What holds now. Anything too old to pass for the present is left out."""

import pandas as pd

from flared.config.settings import ForecastSettings
from flared.domain.forecasts import Forecasts, Outlook
from flared.domain.tables import FLUX, SWPC_FORECASTS
from flared.domain.times import DAY, MINUTE
from flared.snapshot.flux import first_satellite
from flared.store.state import State

# SWPC's newest sample is three to five minutes old when it is published.
_MAX_FLUX_AGE = 15 * MINUTE


def current_forecasts(state: State, settings: ForecastSettings) -> list[Forecasts]:
    """Each model's newest forecast, the official one first, unless it has missed two cycles."""
    now = int(state.clock())
    found = state.forecasts.latest(now - 2 * settings.every - MINUTE, now)
    return official_first(found, settings.official)


def official_first(batches: list[Forecasts], official: str) -> list[Forecasts]:
    return sorted(batches, key=lambda it: (it.model != official, it.model))


def ranked_outlooks(forecasts: Forecasts) -> list[Outlook]:
    """The disk, then the regions from the likeliest to flare."""
    return sorted(
        forecasts.outlooks(),
        key=lambda it: (it.scope != "disk", -max(it.probabilities.values(), default=0)),
    )


def current_flux(state: State) -> dict[str, float]:
    """The newest measured flux in W/m², for each band that has one."""
    now = int(state.clock())
    minutes = first_satellite(state.observations.read(FLUX, now - _MAX_FLUX_AGE, now))
    measured = {band: minutes[band].dropna() for band in ("long", "short")}
    return {band: float(flux.iloc[-1]) for band, flux in measured.items() if len(flux)}


def current_swpc_forecasts(state: State) -> pd.DataFrame:
    """SWPC's newest probabilities for today and each later UT day, by ``days_ahead``."""
    now = int(state.clock())
    issued = state.observations.current(SWPC_FORECASTS, now - 4 * DAY)
    days = issued.assign(days_ahead=issued["time"] // DAY + issued["lead_day"] - now // DAY)
    return days[days["days_ahead"] >= 0].drop_duplicates("days_ahead", keep="last")
