"""From a recipe and history to a finished model folder."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from flared.domain.arrays import Floats, Ints
from flared.domain.errors import ModelError
from flared.domain.forecasts import Scope
from flared.domain.targets import ALERT_TARGETS, FlareClass, Targets
from flared.domain.times import DAY, format_time
from flared.forecast.batches import snapshots
from flared.forecast.issuing import issue
from flared.models.folder import ModelFolder
from flared.models.loading import serve
from flared.models.manifest import Period, TrainingInputs
from flared.store.observations import ObservationStore
from flared.train.classifier import ClassifierTrainer
from flared.train.consensus.trainer import HORIZON, ConsensusTrainer
from flared.train.recipe import ConsensusRecipe, Recipe
from flared.train.workshop import Workshop
from flared.verify.drift import profile
from flared.verify.outcomes import Outcomes
from flared.verify.scores import Resampling, all_scores, best_threshold

# Longer than a region's crossing of the disk, so that none is on both sides of a split.
GAP = 16 * DAY

_LONG_BREAK = 90 * DAY
_HELD_OUT_SHARE = 0.25
_SCORED = Targets.of(["C1", "M1", "M5", "X1"], ALERT_TARGETS.windows)
_MAX_TRIAL_TIMES = 10_000


class Trainer(Protocol):
    sample_times: Ints

    def fit(self, start: int, end: int) -> ModelFolder:
        """A model that has seen no outcome outside the period."""


def covered_times(
    store: ObservationStore, start: int, end: int, every: int, offset: int = 0
) -> Ints:
    """Regular issue times within a period, wherever the flare list is complete."""
    periods = store.coverage(start)[["start", "end"]].to_numpy().clip(start, end)
    grids = [np.arange(first + (offset - first) % every, last, every) for first, last in periods]
    times = np.unique(np.concatenate([np.empty(0, np.int64), *grids]))
    if not len(times):
        raise ModelError(
            "no complete flare list covers the period, so there are no outcomes to learn or "
            "score. Import an archive with flares.parquet and flare_coverage.csv."
        )
    return times


def trainer_for(recipe: Recipe, workshop: Workshop, start: int, end: int) -> Trainer:
    times = covered_times(workshop.store, start, end, recipe.every)
    if isinstance(recipe, ConsensusRecipe):
        return ConsensusTrainer(recipe, workshop, times)
    return ClassifierTrainer(recipe, workshop, times)


def train(recipe: Recipe, workshop: Workshop, start: int, end: int) -> ModelFolder:
    """Fit on the whole period. The manifest's scores are from a first fit without its last part."""
    trainer = trainer_for(recipe, workshop, start, end)
    times = trainer.sample_times
    advance = workshop.progress(f"Fitting {recipe.name}", 3)
    folder = trainer.fit(start, end)
    advance(1)
    thresholds = alert_thresholds(folder, workshop, times)
    advance(1)
    scores = _held_out_scores(trainer, workshop, start)
    advance(1)
    first, *stretches, last = map(format_time, _edges_seen(workshop.store, times, end))
    record = {
        "description": recipe.description,
        "calibrated": True,
        "trained_on": Period(start=first, end=last),
        "unseen": [
            Period(start=a, end=b) for a, b in zip(stretches[::2], stretches[1::2], strict=True)
        ],
        "alert_thresholds": thresholds,
        "scores": scores,
        "recipe": recipe.model_dump(mode="json", exclude_unset=True),
        "training_inputs": TrainingInputs(
            **vars(profile(workshop.store, int(times[0]), int(times[-1])))
        ),
    }
    return replace(folder, manifest=folder.manifest.model_copy(update=record))


def alert_thresholds(
    folder: ModelFolder, workshop: Workshop, times: Ints
) -> dict[Scope, dict[FlareClass, float]]:
    """For each scope and alert level, the probability that warns best at the given times."""
    thresholds: dict[Scope, dict[FlareClass, float]] = {}
    for (scope, level), (probability, outcome) in _trial(folder, workshop, times).items():
        if level in ALERT_TARGETS.classes:
            best = round(best_threshold(probability, outcome), 2)
            thresholds.setdefault(scope, {})[level] = min(max(best, 0.01), 0.99)
    return thresholds


def _edges_seen(store: ObservationStore, times: Ints, end: int) -> Iterator[int]:
    """The start and the end of each stretch whose outcomes the samples at these times can see."""
    coverage = store.coverage()
    for stretch in np.split(times, np.flatnonzero(np.diff(times) > _LONG_BREAK) + 1):
        reach = min(int(stretch[-1]) + HORIZON, end)
        yield int(stretch[0])
        yield min(reach, int(coverage["end"][coverage["start"] < reach].max()))


def _held_out_scores(trainer: Trainer, workshop: Workshop, start: int) -> dict[str, Any]:
    times = trainer.sample_times
    later = times[int(len(times) * (1 - _HELD_OUT_SHARE)) :]
    try:
        folder = trainer.fit(start, int(later[0]) - GAP)
    except ModelError:
        return {}
    scores: dict[str, Any] = {"held_out_from": format_time(later[0])}
    for (scope, level), (probability, outcome) in _trial(folder, workshop, later).items():
        whole = Resampling.of(np.zeros(len(outcome), np.int64))
        found = all_scores(probability, outcome, 0.5, whole)
        scores[f"{scope} {level}"] = {it: round(float(found[it][0]), 3) for it in ("bss", "auc")}
    return scores


def _trial(
    folder: ModelFolder, workshop: Workshop, times: Ints
) -> dict[tuple[Scope, FlareClass], tuple[Floats, Floats]]:
    """Next-day probabilities and outcomes, for each scope and class in which both occurred."""
    model = serve(folder, workshop.context)
    outcomes = Outcomes(workshop.store, int(times[0]), int(times[-1]) + DAY)
    parts = [
        issue("", model, snapshot, _SCORED)
        for snapshot in snapshots(workshop.store, times[:: len(times) // _MAX_TRIAL_TIMES + 1])
    ]
    scopes = np.concatenate([it.samples["scope"] for it in parts])
    probability = np.concatenate([it.probability for it in parts])
    outcome = np.concatenate([outcomes.labels(it.samples, _SCORED) for it in parts])
    trials = {}
    both: tuple[Scope, ...] = ("disk", "region")
    for scope in both:
        for i, level in enumerate(_SCORED.classes):
            rows = (scopes == scope) & np.isfinite(probability[:, i, 0] + outcome[:, i, 0])
            if 0 < outcome[rows, i, 0].sum() < rows.sum():
                trials[scope, level] = probability[rows, i, 0], outcome[rows, i, 0]
    return trials
