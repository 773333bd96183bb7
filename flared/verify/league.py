"""How each model has done lately: on its own samples, and beside the official model on theirs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple, cast

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints
from flared.domain.targets import FlareClass, Window
from flared.domain.times import DAY
from flared.store.forecasts import Schedule
from flared.store.state import State
from flared.store.verification import Subject
from flared.verify.calibration import Calibration, calibration
from flared.verify.scores import BLOCK, MIN_BLOCKS, Estimate, Resampling, brier_skill_of_sums

# The name under which SWPC's own forecasts stand among the daily ones.
SWPC = "swpc"

_BLOCK_DAYS = BLOCK // DAY
DAYS_FOR_INTERVALS = MIN_BLOCKS * _BLOCK_DAYS


class Contest(NamedTuple):
    """One question that models are ranked on."""

    schedule: Schedule
    subject: Subject
    flare_class: FlareClass
    window: Window


@dataclass(frozen=True)
class Record:
    """A model's Brier skill on some samples.

    Attributes:
        days: The issue days that those samples come from.
        events: The samples that saw a flare. One flare makes an event of each cycle before it.
        event_days: The events over their days' numbers of issue times: nearer a count of flares.
        skill: None unless both outcomes occurred. Its interval is NaN with too few days.
    """

    days: int
    samples: int
    events: int
    event_days: float
    skill: Estimate | None


@dataclass(frozen=True)
class Comparison:
    """A model and the official one, on the samples that both answered.

    Attributes:
        lead: The model's skill minus the official model's.
    """

    model: Record
    official: Record
    lead: Estimate | None

    @property
    def verdict(self) -> Literal["better", "worse"] | None:
        """What the model is than the official one, if the paired interval excludes zero."""
        if self.lead is None:
            return None
        return "better" if self.lead.low > 0 else "worse" if self.lead.high < 0 else None


@dataclass(frozen=True)
class Standing:
    """One model in one contest.

    Attributes:
        rank: From 1, by ``paired.lead``; None where too little is shared with the official model.
        paired: None for the official model itself, and where nothing is shared with it.
    """

    contest: Contest
    model: str
    rank: int | None
    own: Record
    paired: Comparison | None
    calibration: Calibration


def league_table(state: State, official: str, days: int = 90) -> list[Standing]:
    """The standings over the last issue days, by contest and then by rank. It scores nothing."""
    today = int(state.clock()) // DAY * DAY
    return list(_table(state, official, today - days * DAY, today, state.verification.revision()))


@lru_cache(maxsize=4)
def _table(
    state: State, official: str, since: int, until: int, revision: int
) -> tuple[Standing, ...]:
    tallies = state.verification.tallies(since, until)
    shared = {it: official in it for it in set(tallies["cohort"])}
    tallies["shared"] = tallies["cohort"].map(shared)
    contests = {}
    for (schedule, subject, flare_class, window), rows in tallies.groupby(
        ["schedule", "subject", "class", "window"]
    ):
        target = FlareClass.parse(str(flare_class)), Window.parse(str(window))
        contests[Contest(cast(Schedule, schedule), cast(Subject, subject), *target)] = rows
    return tuple(
        standing
        for contest in sorted(contests)
        for standing in _ranked(list(_standings(contest, contests[contest], official)), official)
    )


def _standings(contest: Contest, tallies: pd.DataFrame, official: str) -> Iterator[Standing]:
    # Slicing a data frame for each of some hundred standings would take most of the time.
    columns = {str(name): column.to_numpy() for name, column in tallies.items()}

    def part(rows: np.ndarray) -> dict[str, np.ndarray]:
        return {name: column[rows] for name, column in columns.items()}

    officials = part(columns["model"] == official)
    for model in np.unique(columns["model"]):
        own = part(columns["model"] == model)
        paired = None
        if model != official and own["shared"].any():
            beside = np.array([model in it for it in officials["cohort"]])
            record, skill = _record({name: it[own["shared"]] for name, it in own.items()})
            rival, rival_skill = _record({name: it[beside] for name, it in officials.items()})
            paired = Comparison(record, rival, _estimate(skill - rival_skill))
        yield Standing(contest, model, None, _record(own)[0], paired, calibration(own))


def _record(tallies: dict[str, np.ndarray]) -> tuple[Record, Floats]:
    """The record, and its skill on each resample. The same days are always resampled alike."""
    days, day = np.unique(tallies["day"], return_inverse=True)
    resampling = _resampling(len(days))
    samples, events, error = (
        resampling.total(np.bincount(day, tallies[it])) for it in ("samples", "events", "error")
    )
    skill = brier_skill_of_sums(error, samples, events)
    event_days = float((tallies["events"] / tallies["issues"]).sum())
    return Record(len(days), int(samples[0]), int(events[0]), event_days, _estimate(skill)), skill


@lru_cache(maxsize=16)
def _resampling(days: int) -> Resampling:
    """Equal blocks of a rotation or more, so that no odd day at an end counts as one."""
    blocks: Ints = np.arange(days) * max(days // _BLOCK_DAYS, 1) // days
    return Resampling.of(blocks * BLOCK)


def _estimate(resampled: Floats) -> Estimate | None:
    if np.isnan(resampled[0]):
        return None
    # Resamples without both outcomes have no skill. If they are many, the rest are no fair sample.
    return Estimate.of(resampled if np.isnan(resampled).mean() < 0.025 else resampled[:1])


def _ranked(standings: list[Standing], official: str) -> list[Standing]:
    """A newcomer stays unranked until it shares a rotation, or half the official model's days."""
    leads = {}
    if reference := next((it.own for it in standings if it.model == official), None):
        enough = min(_BLOCK_DAYS, reference.days / 2)
        leads = {official: 0.0} if reference.skill else {}
        for it in standings:
            if it.paired and it.paired.lead and it.paired.model.days >= enough:
                leads[it.model] = it.paired.lead.value
    ranks = {model: 1 + sum(it > lead for it in leads.values()) for model, lead in leads.items()}
    return sorted(
        (replace(it, rank=ranks.get(it.model)) for it in standings),
        key=lambda it: (it.rank is None, it.rank, it.model != official, it.model),
    )
