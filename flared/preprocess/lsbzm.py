"""LSBZM: a logarithm, square root, Box–Cox or z-score to suit each channel, then min–max."""

import numpy as np
from scipy.special import boxcox

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ModelError
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform

_WIDE = 1e5
_MOST_VALUES = 20_000
_WIDEST_POWER = 5
_LOGARITHM, _SQUARE_ROOT, _LINEAR = 0.0, 0.5, 1.0


class Lsbzm(Step):
    """Brings each channel's training values to between 0 and 1. Lower ones become 0.

    After min–max scaling, the logarithm, square root and z-score equal Box–Cox with powers of 0,
    ½ and 1, so a channel needs only a shift and a power.
    """

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        plans = np.array([_plan(batch[:, channel]) for channel in range(batch.shape[1])])
        return dict(zip(("low", "high", "shift", "unit", "power"), plans.T, strict=True))

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        def bend(values: Floats, channel: int) -> Floats:
            positive = np.maximum(values, learnt["low"][channel]) + learnt["shift"][channel]
            return boxcox(positive / learnt["unit"][channel], learnt["power"][channel])

        def normalise(batch: Floats) -> Floats:
            scaled = np.empty(batch.shape, np.float32)
            for channel in range(shape[0]):
                low, high = (bend(learnt[it][channel], channel) for it in ("low", "high"))
                bent = bend(batch[:, channel].astype(np.float64), channel)
                scaled[:, channel] = (bent - low) / (high - low or 1)
            return scaled

        return normalise


def _plan(channel: Floats) -> tuple[float, float, float, float, float]:
    # Slow to import, and serving has no use for it.
    from scipy import stats

    values = channel[np.isfinite(channel)].astype(np.float64)
    if not len(values):
        raise ModelError("lsbzm found a channel with no training values; leave it out")
    low, high = values.min(), values.max()
    shift = -2 * low if low < 0 else 0.1
    skewness = stats.skew(values) if high > low else 0
    some = values[:: len(values) // _MOST_VALUES + 1] + shift
    # Powers of values near 1 neither overflow nor lose their differences.
    unit = np.median(some)
    if abs(skewness) <= 1 or np.ptp(some) == 0:
        power = _LINEAR
    elif high - low > _WIDE or -1 < low < high < 1:
        power = _LOGARITHM if skewness > 0 else _SQUARE_ROOT
    else:
        power = np.clip(
            stats.boxcox_normmax(some / unit, method="mle"), -_WIDEST_POWER, _WIDEST_POWER
        )
    return low, high, shift, unit, power
