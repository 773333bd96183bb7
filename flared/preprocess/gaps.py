"""Filling gaps in time."""

import numpy as np

from flared.domain.arrays import Floats
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform


class Interpolate(Step):
    """Straight lines across gaps, and the nearest value at the ends. Empty channels stay empty."""

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        return interpolate


def interpolate(batch: Floats) -> Floats:
    steps = batch.shape[-1]
    series = batch.reshape(-1, steps).copy()
    holed = np.flatnonzero(np.isnan(series).any(axis=1))
    gaps, step = np.isnan(series[holed]), np.arange(steps, dtype=np.int16)
    row, at = np.nonzero(gaps)
    before = np.maximum.accumulate(np.where(gaps, -1, step), axis=1)[row, at]
    after = np.minimum.accumulate(np.where(gaps, steps, step)[:, ::-1], axis=1)[:, ::-1][row, at]
    before = np.where(before < 0, np.minimum(after, steps - 1), before)
    after = np.where(after == steps, before, after)
    left, right = series[holed[row], before], series[holed[row], after]
    series[holed[row], at] = left + (right - left) * ((at - before) / np.maximum(after - before, 1))
    return series.reshape(batch.shape)
