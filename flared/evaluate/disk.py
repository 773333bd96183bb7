"""The disk against SWPC: issued at 22:00 for its UT days, on the classes as it published them."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from flared.domain.arrays import Ints
from flared.domain.scale import SWPC_LONG_FACTOR, TRUE_SCALE_SINCE, true_flux
from flared.domain.tables import SWPC_FORECASTS
from flared.domain.targets import NEXT_DAY, SWPC_ISSUE_HOUR, SWPC_TARGETS, FlareClass, Targets
from flared.domain.times import DAY, HOUR
from flared.evaluate.contenders import Contenders
from flared.evaluate.periods import Period
from flared.evaluate.results import BASELINES, SWPC, SWPC_RECALIBRATED, Key
from flared.evaluate.trials import Run, Trial
from flared.snapshot.snapshot import Snapshot
from flared.train.training import covered_times
from flared.train.workshop import Workshop
from flared.verify import faults
from flared.verify.faults import Condition
from flared.verify.outcomes import Outcomes

_LETTERS = "MX"

CONDITIONS = {
    "All inputs": Condition(),
    "New install: a week of flares": Condition(new_install=True),
    "Regions of flares late or lost": Condition([faults.late_regions]),
    "Patchy SHARP, merging patches": Condition([faults.patchy_sharp, faults.merged_patches]),
    "No region summaries": Condition([faults.no_summaries]),
    "No SHARP (history)": Condition([faults.no_sharp]),
    "Flare list alone (history)": Condition([faults.no_sharp, faults.no_summaries]),
    "Flare list alone, without regions": Condition(
        [faults.no_sharp, faults.no_summaries, faults.no_regions]
    ),
    "No flare list (sharp)": Condition([faults.no_flares]),
    "Nothing (climatology)": Condition([faults.no_sharp, faults.no_summaries, faults.no_flares]),
}


def published_class(letter: str, time: int) -> FlareClass:
    """The true class of the weakest flare that SWPC then called by this letter."""
    factor = SWPC_LONG_FACTOR if time < TRUE_SCALE_SINCE else 1
    return FlareClass(float(true_flux(FlareClass.parse(letter).flux, factor)))


def against_swpc(
    contenders: Contenders, workshop: Workshop, period: Period
) -> Iterator[tuple[Key, Trial]]:
    record = _swpc_record(workshop, period.end)
    trials = defaultdict(list)
    advance = workshop.progress(f"Testing the disk, {period}", len(period.years()))
    for fold in period.years():
        classes = [published_class(it, fold.start) for it in _LETTERS]
        run = Run(
            workshop.store,
            contenders.models(fold) | BASELINES,
            _evenings(workshop, fold.start, fold.end),
            Targets.of(classes, SWPC_TARGETS.windows),
            lambda snapshot: snapshot.disks,
        )
        for (letter, lead), days in record.items():
            earlier = days[fold.in_training(days.index.to_numpy())].dropna(subset="outcome")
            trial = run.trial((_LETTERS.index(letter), lead), earlier["outcome"].mean())
            swpc = days["swpc"].reindex(trial.samples["issued_at"]).to_numpy()
            trial.forecasts[SWPC] = swpc
            trial.forecasts[SWPC_RECALIBRATED] = _recalibrated(swpc, earlier.dropna())
            trials[f"{letter}, day {lead + 1}"].append(trial)
        advance(1)
    for target, parts in trials.items():
        trial = Trial.joined(parts)
        issued = trial.forecasts[SWPC].notna().to_numpy()
        yield Key("disk", str(period), target), trial.where(issued) if issued.any() else trial


def in_live_conditions(
    contenders: Contenders, workshop: Workshop, period: Period
) -> Iterator[tuple[Key, Trial]]:
    """The same evenings with faults put in, for the disk and for the regions that have a number."""

    def select(snapshot: Snapshot) -> pd.DataFrame:
        regions = snapshot.regions.assign(has_sharp=np.isfinite(snapshot.sharp_age()))
        return pd.concat([snapshot.disks.assign(has_sharp=False), regions[regions["noaa"] != ""]])

    trials = defaultdict(list)
    advance = workshop.progress(f"Testing faults, {period}", len(period.years()) * len(CONDITIONS))
    for fold in period.years():
        m_class, c1, m1 = published_class("M", fold.start), *SWPC_TARGETS.classes[:2]
        targets = Targets.of([c1, m1, m_class], [NEXT_DAY, SWPC_TARGETS.windows[0]])
        models, times = contenders.models(fold), _evenings(workshop, fold.start, fold.end)
        for name, condition in CONDITIONS.items():
            run = Run(workshop.store, models, times, targets, select, condition)
            is_disk = (run.samples["scope"] == "disk").to_numpy()
            cell = targets.classes.index(m_class), 1
            trials[name, "Disk M, day 1"].append(run.trial(cell, np.nan, rows=is_disk))
            groups = {name: ~is_disk}
            if condition == Condition():
                groups["Only regions with a SHARP record"] = run.samples["has_sharp"].to_numpy(bool)
            for group, rows in groups.items():
                for i, level in enumerate((c1, m1)):
                    trials[group, f"Region ≥{level}"].append(run.trial((i, 0), np.nan, rows=rows))
            advance(1)
    for (name, target), parts in trials.items():
        yield Key("conditions", str(period), target, name), Trial.joined(parts)


def _evenings(workshop: Workshop, start: int, end: int) -> Ints:
    """The issue times whose first UT day is in the period."""
    lead = (24 - SWPC_ISSUE_HOUR) * HOUR
    return covered_times(workshop.store, start, end, DAY) - lead


def _swpc_record(workshop: Workshop, end: int) -> dict[tuple[str, int], pd.DataFrame]:
    """For each letter and lead, ``swpc``'s probability and the ``outcome`` by issue time."""
    times = _evenings(workshop, 0, end)
    disks = pd.DataFrame({"issued_at": times, "scope": "disk", "nrt": 0, "harp": 0, "noaa": ""})
    outcomes = Outcomes(workshop.store, int(times[0]), end + 3 * DAY)
    issued = workshop.store.current(SWPC_FORECASTS, 0, end).set_index("time")
    record = {}
    for letter in _LETTERS:
        old, new = (
            outcomes.labels(disks, Targets.of([published_class(letter, it)], SWPC_TARGETS.windows))
            for it in (0, TRUE_SCALE_SINCE)
        )
        for lead in range(len(SWPC_TARGETS.windows)):
            outcome = np.where(times < TRUE_SCALE_SINCE - DAY, old[:, 0, lead], new[:, 0, lead])
            swpc = issued[issued["lead_day"] == lead + 1][f"p_{letter.lower()}"].reindex(times)
            record[letter, lead] = pd.DataFrame({"swpc": swpc, "outcome": outcome})
    return record


def _recalibrated(swpc: np.ndarray, earlier: pd.DataFrame) -> np.ndarray:
    """SWPC's probabilities, corrected by a logistic regression on earlier years."""
    if earlier["outcome"].nunique() < 2:
        return np.full(len(swpc), np.nan)

    def log_odds(probability: np.ndarray) -> np.ndarray:
        return logit(np.nan_to_num(probability).clip(0.005, 0.995))[:, None]

    fitted = LogisticRegression(C=100).fit(log_odds(earlier["swpc"].to_numpy()), earlier["outcome"])
    return np.where(np.isnan(swpc), np.nan, fitted.predict_proba(log_odds(swpc))[:, 1])
