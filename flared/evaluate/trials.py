"""Running models over a test period, side by side on the same samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.targets import Targets
from flared.forecast.batches import batches
from flared.forecast.issuing import issue
from flared.plugin.models import Model
from flared.snapshot.snapshot import Snapshot
from flared.store.observations import ObservationStore
from flared.verify.faults import Condition
from flared.verify.outcomes import Outcomes

# Picks the samples to score from a snapshot's disks or regions.
Selector = Callable[[Snapshot], pd.DataFrame]

_IDENTITY = ["issued_at", "scope", "harp", "noaa"]


@dataclass(frozen=True)
class Trial:
    """Forecasts of one class and window, with what happened.

    Attributes:
        samples: ``issued_at``; ``outcome``; ``threshold``, at which a forecast counts as a yes; and
            ``part``: each part is scored on its own, and the scores are averaged.
        forecasts: A column for each model, with NaN where it gave no answer.
        flares: The flares behind the outcomes.
    """

    samples: pd.DataFrame
    forecasts: pd.DataFrame
    flares: pd.DataFrame

    @classmethod
    def joined(cls, trials: Sequence[Self]) -> Self:
        frames = zip(*((it.samples, it.forecasts, it.flares) for it in trials), strict=True)
        return cls(*(pd.concat(it, ignore_index=True) for it in frames))

    def where(self, wanted: Mask) -> Self:
        return replace(self, samples=self.samples[wanted], forecasts=self.forecasts[wanted])


class Run:
    """The answers of some models for the selected samples at some times."""

    def __init__(
        self,
        store: ObservationStore,
        models: Mapping[str, Model],
        times: Ints,
        targets: Targets,
        select: Selector,
        condition: Condition | None = None,
    ) -> None:
        samples = []
        answers: dict[str, list[Floats]] = {name: [] for name in models}
        for batch in batches(times):
            history = store.history(int(batch[0]), int(batch[-1]))
            snapshot = (condition or Condition()).snapshot(history, batch)
            samples.append(select(snapshot))
            for name, model in models.items():
                forecasts = issue(name, model, snapshot, targets)
                rows = samples[-1][_IDENTITY].merge(
                    forecasts.samples[_IDENTITY].reset_index(), "left", _IDENTITY
                )
                padded = np.vstack([forecasts.probability, np.full((1, *targets.shape), np.nan)])
                answers[name].append(padded[rows["index"].fillna(-1).to_numpy(np.int64)])
        self.samples = pd.concat(samples, ignore_index=True)
        self._targets = targets
        self._answers = {name: np.concatenate(parts) for name, parts in answers.items()}
        horizon = max(window.end for window in targets.windows)
        self._outcomes = Outcomes(store, int(times[0]), int(times[-1]) + horizon)
        self.labels = self._outcomes.labels(self.samples, targets)

    def trial(
        self, cell: tuple[int, int], threshold: float, part: int = 0, rows: Mask | None = None
    ) -> Trial:
        """The samples with a known outcome, for the class and window at these indexes."""
        known = np.isfinite(self.labels[:, *cell]) & (True if rows is None else rows)
        samples, window = self.samples[known], self._targets.windows[cell[1]]
        issued_at = samples["issued_at"].to_numpy()
        _, flare = self._outcomes.matches(samples, issued_at + window.start, issued_at + window.end)
        flares = self._outcomes.flares.iloc[np.unique(flare)]
        outcome = self.labels[known, *cell]
        return Trial(
            pd.DataFrame(
                {"issued_at": issued_at, "outcome": outcome, "threshold": threshold, "part": part}
            ),
            pd.DataFrame(
                {name: it[known, *cell] for name, it in self._answers.items()}, range(len(outcome))
            ),
            flares[flares["flux"] >= self._targets.classes[cell[0]].flux],
        )
