"""From a flare rate and a size distribution to the probability of any class in any window.

A network gives, for each sample, the logarithm of the rate of ≥C1 flares in each span of lead time,
and the slope of the power law of sizes between each pair of knots. The expected number of flares
is then Λ = (the rate summed over the window) × (the share that reach the class). Flares come in
bursts, so their number is negative binomial: P = 1 − (1 + Λ/κ)^−κ, where κ is the dispersion.

By construction a stronger class is never likelier, and a longer window never less likely.
"""

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.targets import Targets
from flared.domain.times import DAY, HOUR

LEAD_EDGES = np.array([0, 6 * HOUR, DAY, 2 * DAY, 3 * DAY, np.inf])
# Below C1 the first slope carries on, and above the last knot the last one.
SIZE_KNOTS = np.log([1e-6, 3e-6, 1e-5, 3e-5, np.inf])

SPANS = len(LEAD_EDGES) - 1
SLOPES = len(SIZE_KNOTS) - 1


def exposure(targets: Targets) -> Floats:
    """Shaped (spans, windows): the days of each window that fall in each span."""
    start, end = np.array([(it.start, it.end) for it in targets.windows]).T
    overlap = np.minimum(end, LEAD_EDGES[1:, None]) - np.maximum(start, LEAD_EDGES[:-1, None])
    return np.maximum(overlap, 0) / DAY


def depth(targets: Targets) -> Floats:
    """Shaped (slopes, classes): how far each class lies along each stretch of log flux."""
    size = np.log([it.flux for it in targets.classes])
    lowest = np.append(-np.inf, SIZE_KNOTS[1:-1])
    return np.clip(size, lowest[:, None], SIZE_KNOTS[1:, None]) - SIZE_KNOTS[:-1, None]


def expected_flares(parameters: Floats, targets: Targets) -> Floats:
    """Λ, shaped (samples, classes, windows), from log rates followed by log slopes."""
    rates, slopes = np.split(np.exp(parameters), [SPANS], axis=1)
    return np.exp(-slopes @ depth(targets))[:, :, None] * (rates @ exposure(targets))[:, None, :]


def chance(expected: Floats, dispersion: float) -> Floats:
    """The probability of at least one flare."""
    return -np.expm1(-dispersion * np.log1p(expected / dispersion))
