"""The 8-bit picture that the model sees, and the numbers that it is told about it.

The numbers are those of Boucheron et al. (2023), on grey levels. They depend on the plate scale.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import correlate1d, label, sobel

from flared.domain.arrays import Floats, Ints, Mask

Grey = NDArray[np.uint8]

SATURATION_GAUSS = 200

_NO_FIELD = 128
_BOX = np.ones(10)
_STRONG_SHARE = 0.2


def grey_levels(field: Floats) -> Grey:
    """The paper's Equation 1: from -200 G to +200 G, in 0 to 255."""
    span = 2 * SATURATION_GAUSS
    return np.rint(np.clip(field + SATURATION_GAUSS, 0, span) * 255 / span).astype(np.uint8)


def unsigned_flux(picture: Grey) -> int:
    """In grey levels, summed over pixels."""
    return int(np.abs(_signed(picture)).sum())


def mean_gradient(picture: Grey) -> float:
    return float(_gradient(_signed(picture)).mean())


def neutral_line_length(picture: Grey) -> int:
    return int(_neutral_line(picture).sum())


def neutral_line_fragments(picture: Grey) -> int:
    return label(_neutral_line(picture), np.ones((3, 3)))[1]


def _neutral_line(picture: Grey) -> Mask:
    """The pixels on the smoothed field's zero line with a fifth of its steepest gradient."""
    field = _signed(picture)
    smooth = correlate1d(correlate1d(field, _BOX, 0, mode="constant"), _BOX, 1, mode="constant")
    on_line = _nearest_to_zero_crossing(smooth) | _nearest_to_zero_crossing(smooth.T).T
    weight = on_line * _gradient(field)
    return (weight > 0) & (weight >= _STRONG_SHARE * weight.max())


def _gradient(field: Ints) -> Floats:
    return np.hypot(*(sobel(field, axis, mode="constant") for axis in (0, 1)))


def _signed(picture: Grey) -> Ints:
    return picture.astype(np.int64) - _NO_FIELD


def _nearest_to_zero_crossing(field: Ints) -> Mask:
    """Of each two pixels in a column between which the sign changes, the weaker."""
    upper, lower = field[:-1], field[1:]
    crosses = (upper > 0) != (lower > 0)
    upper_is_nearer = np.abs(upper) <= np.abs(lower)
    marked = np.zeros(field.shape, bool)
    marked[:-1] |= crosses & upper_is_nearer
    marked[1:] |= crosses & ~upper_is_nearer
    return marked
