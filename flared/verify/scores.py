"""Scores of probability forecasts, with intervals from resampling whole blocks of time."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from flared.domain.arrays import Floats, Ints
from flared.domain.times import DAY

# About one rotation: forecasts within it share their regions, and so are not independent.
BLOCK = 27 * DAY
RESAMPLES = 2000
# With fewer blocks, a resampled interval says nothing.
MIN_BLOCKS = 5

_ROC_LEVELS = 512


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, resampled: Floats) -> Self:
        """From a score of the sample itself, followed by its scores on resamples."""
        others = resampled[1:][np.isfinite(resampled[1:])]
        low, high = np.quantile(others, [0.025, 0.975]) if len(others) else (np.nan, np.nan)
        return cls(float(resampled[0]), float(low), float(high))


@dataclass(frozen=True)
class Resampling:
    """Each sample's block, and how often each resample draws each block. The first draws each once.

    Scoring two models on one resampling makes their difference a paired one.
    """

    block: Ints
    draws: Floats

    @classmethod
    def of(cls, times: ArrayLike, resamples: int = RESAMPLES, seed: int = 0) -> Self:
        distinct, block = np.unique(np.asarray(times) // BLOCK, return_inverse=True)
        count = len(distinct)
        draws = np.ones((1, count))
        if count >= MIN_BLOCKS:
            random = np.random.default_rng(seed)
            draws = np.vstack([draws, random.multinomial(count, draws[0] / count, resamples)])
        return cls(block, draws)

    def total(self, values: ArrayLike) -> Floats:
        return self.draws @ np.bincount(self.block, np.asarray(values), self.draws.shape[1])

    def histogram(self, level: Ints, weights: Floats) -> Floats:
        shape = self.draws.shape[1], int(level.max(initial=0)) + 1
        cells = np.bincount(self.block * shape[1] + level, weights, shape[0] * shape[1])
        return self.draws @ cells.reshape(shape)


def brier_skill(probability: Floats, outcome: Floats, resampling: Resampling) -> Floats:
    """1 − Brier score / (r (1 − r)), where r is the base rate of the scored period itself."""
    count, events = resampling.total(np.ones(len(outcome))), resampling.total(outcome)
    error = resampling.total((probability - outcome) ** 2)
    return brier_skill_of_sums(error, count, events)


def brier_skill_of_sums(error: Floats, count: Floats, events: Floats) -> Floats:
    return 1 - _ratio(error * count, events * (count - events))


def all_scores(
    probability: Floats, outcome: Floats, threshold: ArrayLike, resampling: Resampling
) -> dict[str, Floats]:
    """Every score on every resample. A forecast says yes at or above ``threshold``."""
    yes = probability >= np.asarray(threshold)
    table = [resampling.total(said * saw) for said in (yes, ~yes) for saw in (outcome, 1 - outcome)]
    return {
        "bss": brier_skill(probability, outcome, resampling),
        **contingency_scores(*table),
        "auc": _roc_area(probability, outcome, resampling),
    }


def contingency_scores(
    hits: Floats, false_alarms: Floats, misses: Floats, rejections: Floats
) -> dict[str, Floats]:
    """The true skill statistic, Heidke's and Gilbert's scores, F1, precision, false-alarm ratio."""
    events, quiet, warnings = hits + misses, false_alarms + rejections, hits + false_alarms
    determinant = hits * rejections - misses * false_alarms
    heidke = _ratio(2 * determinant, events * (misses + rejections) + warnings * quiet)
    return {
        "tss": _ratio(determinant, events * quiet),
        "hss": heidke,
        "gs": heidke / (2 - heidke),
        "f1": _ratio(2 * hits, events + warnings),
        "precision": _ratio(hits, warnings),
        "far": _ratio(false_alarms, warnings),
    }


def roc_curve(probability: Floats, outcome: Floats) -> tuple[Floats, Floats, Floats]:
    """Descending thresholds, and the hits and false alarms at each."""
    level = _levels(probability)
    thresholds = np.full(level.max() + 1, np.inf)
    np.minimum.at(thresholds, level, probability)
    hits, false_alarms = (np.bincount(level, it)[::-1].cumsum() for it in (outcome, 1 - outcome))
    return thresholds[::-1], hits, false_alarms


def best_threshold(probability: Floats, outcome: Floats) -> float:
    """The threshold with the best Heidke score, which weighs misses against false alarms."""
    thresholds, hits, false_alarms = roc_curve(probability, outcome)
    misses, rejections = hits[-1] - hits, false_alarms[-1] - false_alarms
    heidke = contingency_scores(hits, false_alarms, misses, rejections)["hss"]
    return float(thresholds[np.nanargmax(heidke)])


def _levels(probability: Floats) -> Ints:
    """Ranks, merged into at most ``_ROC_LEVELS`` from the bottom up: the top stays finest."""
    distinct, rank = np.unique(probability, return_inverse=True)
    if len(distinct) <= _ROC_LEVELS:
        return rank
    from_top = np.sqrt(1 - (rank + 0.5) / len(distinct))
    return np.unique(-(from_top * _ROC_LEVELS).astype(np.int64), return_inverse=True)[1]


def _roc_area(probability: Floats, outcome: Floats, resampling: Resampling) -> Floats:
    level = _levels(probability)
    events, quiet = (resampling.histogram(level, it) for it in (outcome, 1 - outcome))
    ordered_pairs = (events * (quiet.cumsum(axis=1) - quiet / 2)).sum(axis=1)
    return _ratio(ordered_pairs, events.sum(axis=1) * quiet.sum(axis=1))


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)
