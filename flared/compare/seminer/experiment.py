"""Selections × classifiers on the sequences of one series."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flared.compare.failures import attempt
from flared.compare.scoring import Fitted, skill
from flared.compare.seminer.series import Series
from flared.compare.seminer.splits import by_time, shuffled
from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import DataError
from flared.domain.progress import Progress, silent
from flared.models.pipeline import Part
from flared.plugin.models import ModelContext
from flared.plugin.steps import Transform
from flared.represent.sequences import Sliding, whole_sequences
from flared.train.fitting import Fitting
from flared.train.recipe import ClassifierRecipe, load_recipe

# The recipe whose estimator each of the paper's classifiers is.
CLASSIFIERS = {
    "dt": "seminer-dt",
    "knn": "seminer-knn",
    "bayes": "seminer",
    "oner": "seminer-oner",
    "svm": "seminer-svm",
}


@dataclass(frozen=True)
class Plan:
    """Without ``folds``, the split is by time. A fit draws at most ``max_training`` sequences."""

    sliding: Sliding
    selections: Sequence[str]
    classifiers: Sequence[str]
    keep: int
    max_training: int
    folds: int | None = None
    seed: int = 0

    def recipe(self, selection: str, classifier: str) -> ClassifierRecipe:
        base = load_recipe(CLASSIFIERS[classifier])
        assert isinstance(base, ClassifierRecipe)
        selecting: list[Part] = [] if selection == "none" else [{selection: {"keep": self.keep}}]
        return base.model_copy(
            update={
                "input": base.input.model_copy(update={"steps": self.sliding.current}),
                "representation": [{"ss": {}}, *selecting],
                "seed": self.seed,
            }
        )


@dataclass(frozen=True)
class Findings:
    """``picked`` has the share of the fits in which a selection kept each reading of the window."""

    scores: pd.DataFrame
    failures: dict[tuple[str, str], str]
    picked: dict[str, Floats]
    counts: dict[str, int]


class Experiment:
    """It holds only one fit's training sequences and one block of test sequences at a time."""

    def __init__(self, series: Series, plan: Plan, context: ModelContext) -> None:
        self._series, self._plan, self._context = series, plan, context
        self._failures: dict[tuple[str, str], str] = {}
        self._picked: dict[str, list[Mask]] = defaultdict(list)

    def run(self, progress: Progress = silent) -> Findings:
        plan, length = self._plan, self._plan.sliding.length(1)
        found = [starts for starts, _, _ in self._blocks()]
        if not found:
            raise DataError(
                "no window is free of gaps in the flux and its labels; shorten the windows, give "
                "--bridge, or choose another period"
            )
        starts = np.concatenate(found)
        splits = shuffled(starts, plan.folds, plan.seed) if plan.folds else by_time(starts, length)
        random = np.random.default_rng(plan.seed)
        margins: dict[tuple[str, str], list[Floats]] = defaultdict(list)
        outcomes = []
        advance = progress("Fitting and testing", sum(len(test) for _, test in splits))
        for training, test in splits:
            drawn = random.permutation(training)[: plan.max_training]
            models = self._fit(drawn)
            for windows, flaring in self._sequences(test):
                outcomes.append(flaring)
                for transform, estimators in models:
                    features = transform(windows)
                    for key, estimator in estimators.items():
                        margins[key].append(estimator.margins(features).astype(np.float32))
                advance(len(windows))
        flaring = np.concatenate(outcomes)
        rows: list[dict[str, Any]] = [
            {"selection": key[0], "classifier": key[1], **skill(np.concatenate(it), flaring)}
            for key, it in margins.items()
            if key not in self._failures
        ]
        possible = (len(self._series.flux) - length) // plan.sliding.step + 1
        counts = {
            "sequences": len(starts),
            "left out for a gap": possible - len(starts),
            "readings bridged": self._series.bridged,
            "trained on in a fit": len(drawn),
            "tested": len(flaring),
            "tested and positive": int(flaring.sum()),
        }
        picked = {name: np.mean(it, axis=0) for name, it in self._picked.items()}
        return Findings(pd.DataFrame(rows), self._failures, picked, counts)

    def _fit(self, starts: Ints) -> list[tuple[Transform, dict[tuple[str, str], Fitted]]]:
        """For each selection, the way from windows to features, and the estimators on them."""
        if not len(starts):
            raise DataError("the period is too short to leave a sequence to train on; lengthen it")
        raw, flaring = map(np.concatenate, zip(*self._sequences(starts), strict=True))
        models = []
        for selection in self._plan.selections:
            fittings = {
                (selection, it): Fitting(self._plan.recipe(selection, it), self._context)
                for it in self._plan.classifiers
            }
            with attempt(self._failures, *fittings):
                first = next(iter(fittings.values()))
                windows, arrays = first.preprocess(raw, flaring)
                features = first.represent(windows, flaring)
                table, estimators = features.of(np.arange(len(raw))), {}
                for key, fitting in fittings.items():
                    with attempt(self._failures, key):
                        estimators[key] = Fitted(fitting, table, flaring)
                models.append(
                    (_chained(first.preprocessor(arrays), features.transform), estimators)
                )
                for kept in features.arrays.values():
                    self._picked[selection].append(np.isin(np.arange(raw.shape[-1]), kept))
        return models

    def _sequences(self, wanted: Ints) -> Iterator[tuple[Floats, Mask]]:
        """As windows of one channel."""
        is_wanted = np.zeros(len(self._series.flux), bool)
        is_wanted[wanted] = True
        for starts, sequences, labels in self._blocks():
            if (rows := is_wanted[starts]).any():
                yield sequences[rows, None], labels[rows] == 1

    def _blocks(self) -> Iterator[tuple[Ints, Floats, Floats]]:
        series = self._series
        return whole_sequences(
            series.flux, series.labels, self._plan.sliding, self._context.runtime
        )


def _chained(first: Transform, second: Transform) -> Transform:
    return lambda batch: second(first(batch))
