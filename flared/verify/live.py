"""Scoring the stored forecasts as their windows close, and again when their outcomes change."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.forecasts import Forecasts
from flared.domain.tables import FLARE_REGIONS, FLARES, SWPC_FORECASTS
from flared.domain.targets import SWPC_ISSUE_HOUR, SWPC_TARGETS, Targets, Window
from flared.domain.times import DAY, HOUR
from flared.store.observations import ObservationStore
from flared.store.state import State
from flared.store.verification import IssueDay, Tally
from flared.verify.league import SWPC
from flared.verify.outcomes import NUMBERING_DELAY, Outcomes
from flared.verify.tallies import Panel, merged

# A flare may be listed only once it has ended, so the list must be complete this far past a window.
LISTING_DELAY = 2 * HOUR

# The longest default window. A day's reach grows if its forecasts look further.
_USUAL_HORIZON = SWPC_TARGETS.windows[-1].end
# A default day is one step. This bounds the memory that a much shorter cycle takes.
_ISSUES_PER_STEP = 500


def due_days(state: State) -> list[IssueDay]:
    """The days that may need scoring, newest first."""
    return state.verification.due(int(state.clock()))


def score_day(state: State, day: IssueDay) -> None:
    """Bring one day's tallies up to date. Its forecasts are unpacked only if something changed."""
    now = int(state.clock())
    day = replace(day, reach=max(day.reach, _reach(day, _USUAL_HORIZON)))
    # Taken first, so that whatever arrives during the scoring differs from it next time.
    evidence = _evidence(state, day, now)
    if evidence == day.evidence:
        state.verification.save(day, now)
        return
    tallies: list[Tally] = []
    reach, issues = day.reach, 0
    for panel in _panels(state, day):
        tallies += panel.tallies(_settled_labels(state.observations, panel, now))
        reach = max(reach, _reach(day, max(it.end for it in panel.targets.windows)))
        issues += panel.samples["issued_at"].nunique()
    scored = replace(day, reach=reach, evidence=evidence, issues=issues)
    state.verification.save(scored, now, merged(tallies))


def _reach(day: IssueDay, horizon: int) -> int:
    return day.start + DAY + horizon + NUMBERING_DELAY


def _evidence(state: State, day: IssueDay, now: int) -> str:
    """A digest of all that the day's tallies depend on."""
    store, start = state.observations, day.start
    closed = day.reach - NUMBERING_DELAY + LISTING_DELAY
    flares = store.current(FLARES, start - DAY, closed + DAY)
    coverage, patches = store.coverage(start), store.patch_numbers(start, day.reach)
    # Live coverage and a patch's life keep growing, which stops mattering at some point.
    coverage["end"] = np.minimum(coverage["end"], min(closed, now))
    patches["until"] = np.minimum(patches["until"], start + DAY)
    frames = [
        flares[flares["peak"].between(start, closed)],
        store.current(FLARE_REGIONS, start - DAY, closed),
        store.read(SWPC_FORECASTS, start, start + DAY),
        coverage[coverage["start"] <= closed],
        patches,
    ]
    records = [it.to_numpy().tolist() for it in frames]
    described = (state.verification.count_forecasts(day), day.reach, records)
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def _panels(state: State, day: IssueDay) -> Iterator[Panel]:
    stored = state.forecasts.between(day.start, day.start + DAY - 1, day.schedule)
    answered = (it for it in stored if len(it.samples))
    cycles = (list(it) for _, it in groupby(answered, _issue_time))
    while batches := [batch for cycle in islice(cycles, _ISSUES_PER_STEP) for batch in cycle]:
        if day.schedule == "daily":
            batches.append(_swpc_forecast(state.observations, _issue_time(batches[0])))
        yield Panel.of(batches)


def _issue_time(forecasts: Forecasts) -> int:
    return int(forecasts.samples["issued_at"].iat[0])


def _swpc_forecast(store: ObservationStore, issued_at: int) -> Forecasts:
    """For each UT day, SWPC's last word before that day began. A later one may know the outcome."""
    midnight = issued_at // DAY * DAY
    time = midnight + SWPC_ISSUE_HOUR * HOUR
    revisions = store.read(SWPC_FORECASTS, time, time)
    timely = revisions[revisions["received_at"] < midnight + revisions["lead_day"] * DAY]
    days = timely.drop_duplicates("lead_day", keep="last").set_index("lead_day").reindex([1, 2, 3])
    disk = {"issued_at": issued_at, "scope": "disk", "nrt": 0, "harp": 0, "noaa": ""}
    probability = days[["p_c", "p_m", "p_x"]].to_numpy().T[None]
    return Forecasts(SWPC, "", SWPC_TARGETS, pd.DataFrame([disk]), probability)


def _settled_labels(store: ObservationStore, panel: Panel, now: int) -> Floats:
    """Outcomes, with NaN wherever a flare of the window might have yet to be listed."""
    samples, targets = panel.samples, panel.targets
    padded = tuple(Window(it.start, it.end + LISTING_DELAY) for it in targets.windows)
    ends = samples["issued_at"].to_numpy()[:, None, None] + [it.end for it in padded]
    outcomes = Outcomes(store, int(samples["issued_at"].min()), int(ends.max()))
    covered = np.isfinite(outcomes.labels(samples, Targets(targets.classes, padded)))
    return np.where(covered & (ends <= now), outcomes.labels(samples, targets), np.nan)
