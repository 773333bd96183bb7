"""The shapelet transform: how closely a window holds each of a few telling shapes."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from pydantic import Field

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ModelError
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.chunks import in_chunks, need_series, without_gaps

_SHORTEST = 3
_CHUNK = 256


class _Candidate(NamedTuple):
    gain: float
    row: int
    channel: int
    start: int
    stop: int

    def overlaps(self, other: "_Candidate") -> bool:
        same_series = (self.row, self.channel) == (other.row, other.channel)
        return same_series and self.start < other.stop and other.start < self.stop


class Shapelets(Options, Step):
    """Distances to the random stretches of training series that best tell the classes apart.

    Each candidate is judged by its information gain on at most ``judges`` samples of each class.
    """

    candidates: int = Field(100, ge=2, le=100_000)
    per_class: int = Field(10, ge=1)
    judges: int = Field(500, ge=1)
    seed: int = Field(0, ge=0)

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        need_series("shapelets", batch.shape[1:], _SHORTEST)
        _, channels, steps = batch.shape
        random, whole = np.random.default_rng(self.seed), without_gaps(batch)
        sides = [random.permutation(np.flatnonzero(whole & it)) for it in (~labels, labels)]
        if not all(map(len, sides)):
            raise ModelError(
                "shapelets needs flaring and quiet windows without gaps; add interpolate before "
                "it, or train on a longer period"
            )
        judges = np.concatenate([side[: self.judges] for side in sides])

        def draw(row: int) -> _Candidate:
            channel, length = random.integers(channels), random.integers(_SHORTEST, steps + 1)
            start = random.integers(steps - length + 1)
            found = distances(batch[judges, channel], batch[row, channel, start : start + length])
            gain = information_gain(found, labels[judges])
            return _Candidate(gain, row, int(channel), int(start), int(start + length))

        chosen: list[_Candidate] = []
        for side in sides:
            best: list[_Candidate] = []
            for it in sorted(map(draw, random.choice(side, self.candidates // 2)), reverse=True):
                if len(best) < self.per_class and not any(map(it.overlaps, best)):
                    best.append(it)
            chosen += best
        return {
            "values": np.concatenate(
                [batch[it.row, it.channel, it.start : it.stop] for it in chosen]
            ),
            "length": np.array([it.stop - it.start for it in chosen]),
            "channel": np.array([it.channel for it in chosen]),
        }

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        values = np.split(learnt["values"], np.cumsum(learnt["length"])[:-1])
        shapelets = list(zip(learnt["channel"], values, strict=True))

        def measure(batch: Floats) -> Floats:
            return np.stack([distances(batch[:, channel], it) for channel, it in shapelets], axis=1)

        return in_chunks(measure, _CHUNK)


def distances(series: Floats, shapelet: Floats) -> Floats:
    """The least mean squared difference from any stretch of each series, with both z-scored."""
    stretches = sliding_window_view(series.astype(np.float64), len(shapelet), axis=1)
    difference = _unit(stretches) - _unit(shapelet.astype(np.float64))
    return np.vecdot(difference, difference).min(axis=1)


def information_gain(values: Floats, labels: Mask) -> float:
    """Of the best threshold, in bits."""
    order = np.argsort(values)
    below, total = np.arange(1, len(values)), len(values)
    flaring = np.cumsum(labels[order])[:-1]
    left = _bits(flaring, below) + _bits(labels.sum() - flaring, total - below)
    before = float(_bits(labels.sum(), total))
    return float(before - left[np.diff(values[order]) > 0].min(initial=before)) / total


def _unit(stretches: Floats) -> Floats:
    centred = stretches - stretches.mean(axis=-1, keepdims=True)
    length = np.sqrt(np.vecdot(centred, centred))[..., None]
    return centred / np.where(length > 0, length, 1)


def _bits(flaring: ArrayLike, count: ArrayLike) -> Floats:
    """The entropy of some samples' labels, times their number."""
    parts = np.array([flaring, np.subtract(count, flaring)])
    return -(parts * np.log2(np.maximum(parts, 1) / count)).sum(axis=0)
