"""The seven SWAN-SF parameters that no near-real-time feed carries."""

import math

import numpy as np

from flared.domain.arrays import Mask
from flared.domain.magnetograms import CENTIMETRES_PER_MEGAMETRE, VECTOR, Frame, Segment
from flared.domain.sharp import LORENTZ_KEYWORDS

KEYWORDS = LORENTZ_KEYWORDS
SEGMENTS: tuple[Segment, ...] = (*VECTOR, "bitmap", "conf_disambig")

_INSIDE_PATCH = 30
_CONFIDENT = 70


def strong_field(frame: Frame) -> Mask:
    """The pixels that SHARP keywords sum over: in the patch, and of a certain azimuth."""
    segments = frame.segments
    known = np.isfinite([segments[it] for it in VECTOR]).all(axis=0)
    return known & (segments["bitmap"] >= _INSIDE_PATCH) & (segments["conf_disambig"] >= _CONFIDENT)


def lorentz_parameters(frame: Frame) -> dict[str, float]:
    """The parameters as SWAN-SF has them, or NaN for each if there is no strong field.

    They differ from ``cgem.lorentz``'s: the forces are in G² cm² with no factor of 4π or 8π, and
    the y terms have the opposite sign.
    """
    mask = strong_field(frame)
    br, bp, bt = (frame.segments[it][mask].astype(np.float64) for it in VECTOR)
    total = float(br @ br + bp @ bp + bt @ bt)
    if total == 0:
        return dict.fromkeys(KEYWORDS, math.nan)
    x, y, z = float(bp @ br), float(bt @ br), float(bp @ bp + bt @ bt - br @ br)
    area = (frame.pixel_size * CENTIMETRES_PER_MEGAMETRE) ** 2
    return {
        "TOTBSQ": total,
        "TOTFX": -x * area,
        "TOTFY": -y * area,
        "TOTFZ": z * area,
        "EPSX": x / total,
        "EPSY": y / total,
        "EPSZ": z / total,
    }
