"""SWPC scaled the fluxes of GOES 8–15 down; flared holds every flux on the true scale."""

import numpy as np
from numpy.typing import ArrayLike

from flared.domain.arrays import Floats
from flared.domain.times import parse_time

SWPC_LONG_FACTOR = 0.7
SWPC_SHORT_FACTOR = 0.85

# About when SWPC's classes and forecasts changed to the true scale, with GOES-16.
TRUE_SCALE_SINCE = parse_time("2020-01-01")
FIRST_TRUE_SCALE_SATELLITE = 16


def true_flux(flux: ArrayLike, factor: ArrayLike = 1.0) -> Floats:
    """Undo a scale factor. A flux that is not positive is a dropout, and becomes NaN.

    Six significant digits are kept: an M1.0 saved as a 32-bit float reads 9.9999997e-6, and
    must not count as a C flare.
    """
    value = np.asarray(flux, np.float64) / np.asarray(factor, np.float64)
    value = np.where(np.isfinite(value) & (value > 0), value, np.nan)
    shift = 10.0 ** (5 - np.floor(np.log10(value)))
    return np.asarray(np.round(value * shift) / shift)
