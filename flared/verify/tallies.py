"""From several models' forecasts and their outcomes to sums that can be added across days."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import or_
from typing import Self, get_args

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.forecasts import Forecasts
from flared.domain.targets import Targets
from flared.store.verification import Subject, Tally
from flared.verify.calibration import binned

_IDENTITY = ["issued_at", "scope", "nrt", "harp", "noaa"]


@dataclass(frozen=True)
class Panel:
    """Every sample that some model answered, with all the models' answers side by side.

    Attributes:
        probability: Shaped (samples, models, classes, windows), with NaN where there is no answer.
    """

    models: tuple[str, ...]
    targets: Targets
    samples: pd.DataFrame
    probability: Floats

    @classmethod
    def of(cls, batches: Sequence[Forecasts]) -> Self:
        models = tuple(sorted({it.model for it in batches}))
        targets = reduce(or_, {it.targets for it in batches})
        answered = pd.concat([it.samples for it in batches], ignore_index=True)[_IDENTITY]
        samples = answered.drop_duplicates(ignore_index=True)
        places = answered.groupby(_IDENTITY, sort=False).ngroup().to_numpy()
        ends = np.cumsum([len(it.samples) for it in batches])
        probability = np.full((len(samples), len(models), *targets.shape), np.nan)
        for batch, rows in zip(batches, np.split(places, ends[:-1]), strict=True):
            classes = [targets.classes.index(it) for it in batch.targets.classes]
            windows = [targets.windows.index(it) for it in batch.targets.windows]
            answers = probability[:, models.index(batch.model)]
            answers[np.ix_(rows, np.array(classes), np.array(windows))] = batch.probability
        return cls(models, targets, samples, probability)

    def tallies(self, labels: Floats) -> Iterator[Tally]:
        """``labels`` is shaped (samples, classes, windows), with NaN for what is left unscored."""
        subjects = np.select(
            [self.samples["scope"] == "disk", self.samples["noaa"] != ""],
            ["disk", "region"],
            "unnumbered",
        )
        classes, windows = enumerate(self.targets.classes), enumerate(self.targets.windows)
        for subject, (i, flare_class), (j, window) in product(get_args(Subject), classes, windows):
            rows = (subjects == subject) & np.isfinite(labels[:, i, j])
            probability, outcome = self.probability[rows, :, i, j], labels[rows, i, j]
            cohorts, belongs = np.unique(np.isfinite(probability), axis=0, return_inverse=True)
            for number, has_answered in enumerate(cohorts):
                members, part = np.flatnonzero(has_answered), belongs == number
                cohort = tuple(self.models[it] for it in members)
                for member, model in zip(members, cohort, strict=True):
                    sums = _sums(probability[part, member], outcome[part])
                    yield Tally(subject, flare_class, window, model, cohort, *sums)


def merged(tallies: Sequence[Tally]) -> list[Tally]:
    """One tally for each contest, model and cohort."""
    parts: dict[object, list[Tally]] = {}
    for it in tallies:
        parts.setdefault((it.subject, it.flare_class, it.window, it.model, it.cohort), []).append(
            it
        )
    return [
        alike[0]._replace(
            samples=sum(it.samples for it in alike),
            events=sum(it.events for it in alike),
            expected=sum(it.expected for it in alike),
            error=sum(it.error for it in alike),
            bins=b"".join(it.bins for it in alike),
        )
        for alike in parts.values()
    ]


def _sums(probability: Floats, outcome: Floats) -> tuple[int, int, float, float, bytes]:
    error = float(((probability - outcome) ** 2).sum())
    events, expected = int(outcome.sum()), float(probability.sum())
    return len(outcome), events, expected, error, binned(probability, outcome)
