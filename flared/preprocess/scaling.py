"""Bringing channels to comparable scales."""

from typing import Literal

import numpy as np

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform


def _all_but_channels(batch: Floats) -> tuple[int, ...]:
    return (0, *range(2, batch.ndim))


def _nonzero(scale: Floats) -> Floats:
    return np.where(scale > 0, scale, 1)


class Log(Step):
    """The base-10 logarithm. A value that is not positive becomes a gap."""

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        return lambda batch: np.log10(np.where(batch > 0, batch, np.nan))


class Arcsinh(Step):
    """Like a logarithm above a tenth of the channel's typical size, but fit for either sign."""

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        typical = np.nanmedian(np.abs(batch), axis=_all_but_channels(batch), keepdims=True)
        return {"unit": _nonzero(typical / 10)}

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        return lambda batch: np.arcsinh(batch / learnt["unit"])


class ZScore(Options, Step):
    """Zero mean and unit deviation for each channel, over the training set or in each instance.

    Scaling each instance on its own throws away the magnitudes, which are what predicts flares.
    """

    by: Literal["training", "instance"] = "training"

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        return _moments(batch, _all_but_channels(batch)) if self.by == "training" else {}

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        def standardise(batch: Floats) -> Floats:
            moments = learnt or _moments(batch, (-1,))
            scores = np.empty_like(batch, np.float32)
            return np.divide(batch - moments["mean"], moments["deviation"], out=scores)

        return standardise


def _moments(batch: Floats, axes: tuple[int, ...]) -> Arrays:
    """As ``nanmean`` and ``nanstd``, which would each copy the batch."""
    values, gaps = batch.astype(np.float64), np.isnan(batch)
    count = (~gaps).sum(axis=axes, keepdims=True)

    def average() -> Floats:
        values[gaps] = 0
        return values.sum(axis=axes, keepdims=True) / np.where(count > 0, count, np.nan)

    mean = average()
    np.square(np.subtract(values, mean, out=values), out=values)
    return {"mean": mean, "deviation": _nonzero(np.sqrt(average()))}
