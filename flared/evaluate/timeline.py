"""The warnings that would have been issued in a past period, beside the flares that came."""

from collections.abc import Iterator, Mapping
from heapq import merge

import pandas as pd

from flared.alerts.policy import Policy
from flared.alerts.promotion import to_judge
from flared.config.alerts import AlertSettings
from flared.domain.alerts import LEVELS
from flared.domain.arrays import Ints
from flared.domain.errors import ConfigError
from flared.domain.forecasts import Issued
from flared.domain.progress import Progress
from flared.domain.targets import ALERT_TARGETS, FlareClass
from flared.domain.times import format_time
from flared.evaluate.periods import Period
from flared.evaluate.spells import Spells
from flared.forecast.batches import snapshots
from flared.forecast.issuing import issue
from flared.plugin.models import Model
from flared.service.wording import age
from flared.store.observations import ObservationStore
from flared.verify.outcomes import Outcomes

# Weaker flares come several times a day, and would bury the warnings.
_WEAKEST_LISTED = LEVELS[1]


def replayed_warnings(
    store: ObservationStore,
    models: Mapping[str, Model],
    settings: AlertSettings,
    times: Ints,
    every: int,
    progress: Progress,
) -> Spells:
    """``models`` are the official one, and then its stand-in if it has one."""
    name, model = next(iter(models.items()))
    if not any(Policy.of(model.card, settings, name).thresholds.values()):
        raise ConfigError(f"{name} has no alert thresholds; give it some, or set alerts.thresholds")
    spells = Spells(every)
    for snapshot in snapshots(store, times, progress("Replaying", len(times))):
        official, *stand_in = (
            Issued(issue(name, model, snapshot, ALERT_TARGETS), model.card)
            for name, model in models.items()
        )
        spells.follow(*to_judge(official, next(iter(stand_in), None), settings))
    return spells


def timeline(spells: Spells, outcomes: Outcomes, period: Period) -> Iterator[str]:
    """A line for each message and each strong flare, in order of time."""
    messages = [(it.time, f"{it.level}  {it.state:<8}  {it.summary}") for it in spells.alerts]
    for time, text in merge(messages, _flare_lines(spells, outcomes, period)):
        yield f"{format_time(time)}  {text}"


def summary(spells: Spells, outcomes: Outcomes, period: Period) -> Iterator[str]:
    for it in spells.records(outcomes, period):
        lead = f"; median lead {age(it.median_lead)}" if it.detected else ""
        yield (
            f"{it.scope:<6}  {it.level}: {it.detected} of {it.flares} flares were warned of, "
            f"and {it.false} of {it.warnings} warnings were false{lead}"
        )


def _flare_lines(spells: Spells, outcomes: Outcomes, period: Period) -> list[tuple[int, str]]:
    hits, flares = spells.hits(outcomes), outcomes.flares.reset_index(drop=True)
    listed = flares[period.holds(flares["peak"]) & (flares["flux"] >= _WEAKEST_LISTED.flux)]
    lines = []
    for row, (peak, flux, noaa) in listed[["peak", "flux", "noaa"]].astype(object).iterrows():
        own = hits[hits["flare"] == row]
        stood = [f"disk: {_highest(own[own['scope'] == 'disk'])}"]
        if noaa:
            stood.append(f"AR {noaa}: {_highest(own[own['scope'] == 'region'])}")
        lines.append((peak, f"**  flare     {FlareClass.of_flux(flux)} peaks ({'; '.join(stood)})"))
    return sorted(lines)


def _highest(hits: pd.DataFrame) -> str:
    if hits.empty:
        return "no warning"
    level, lead = max(zip(hits["level"], hits["lead"], strict=True))
    return f"{level} warning for {age(lead)}"
