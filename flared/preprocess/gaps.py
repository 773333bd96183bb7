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
    values = batch.flatten()
    gaps = np.flatnonzero(np.isnan(values))
    step = gaps % steps
    opens = (np.diff(gaps, prepend=-1) > 1) | (step == 0)
    opens[:1] = True
    run = np.cumsum(opens) - 1
    first, last = np.flatnonzero(opens), np.flatnonzero(np.roll(opens, -1))
    before, after = gaps[first] - 1, gaps[last] + 1
    at_start, at_end = step[first] == 0, step[last] == steps - 1
    after = np.where(at_end, before + at_start, after)
    before = np.where(at_start, after, before)
    before, after = before[run], after[run]
    left, right = values[before], values[after]
    values[gaps] = left + (right - left) * ((gaps - before) / np.maximum(after - before, 1))
    return values.reshape(batch.shape)
