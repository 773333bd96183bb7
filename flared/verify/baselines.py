"""Forecasts that need no insight, and that a model must beat. Each answers for day-long windows."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.forecasts import HISTORY, Answers, ModelCard, Prediction
from flared.domain.targets import Targets
from flared.domain.times import DAY
from flared.snapshot.snapshot import Snapshot

TRAILING = 120 * DAY


class _Baseline(ABC):
    card = ModelCard("baseline")

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        def answers(by_class: tuple[Floats, ...]) -> Answers:
            probability = np.stack(by_class, axis=1)[:, :, None]
            return Answers(probability.repeat(len(targets.windows), axis=2), HISTORY)

        disk, regions = zip(*(self._next(snapshot, it.flux) for it in targets.classes), strict=True)
        return Prediction(answers(disk), answers(regions))

    @abstractmethod
    def _next(self, snapshot: Snapshot, flux: float) -> tuple[Floats, Floats]:
        """The probability of a flare of at least this flux, for the disks and for the regions."""


class Persistence(_Baseline):
    """Tomorrow will be as the last 24 hours were."""

    def _next(self, snapshot: Snapshot, flux: float) -> tuple[Floats, Floats]:
        def flared(flares: pd.DataFrame, count: int) -> Floats:
            return np.isin(np.arange(count), flares["sample"][flares["flux"] >= flux]).astype(float)

        return (
            flared(snapshot.flares(DAY), len(snapshot.issue_times)),
            flared(snapshot.region_flares(DAY), len(snapshot.regions)),
        )


class TrailingRate(_Baseline):
    """The share of the last 120 days with such a flare.

    For a region, it is the number of regions that flared on an average day, shared out equally.
    """

    def _next(self, snapshot: Snapshot, flux: float) -> tuple[Floats, Floats]:
        flares = snapshot.flares(TRAILING)
        flares = flares[flares["flux"] >= flux].assign(day=lambda it: it["age"] // DAY)
        days = snapshot.flare_coverage([TRAILING])[:, 0] / DAY + 1

        def per_day(key: list[str]) -> Floats:
            return np.bincount(flares.drop_duplicates(key)["sample"], minlength=len(days)) / days

        issues = snapshot.region_issues
        shared = per_day(["sample", "day", "noaa"])[issues] / np.bincount(issues)[issues]
        return per_day(["sample", "day"]).clip(0, 1), shared.clip(0, 1)
