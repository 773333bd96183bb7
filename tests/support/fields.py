"""Simulated vector magnetograms whose fields are known."""

import numpy as np

from benchmarks.low_lou import low_lou
from flared.domain.magnetograms import Frame


def frame_of(bottom, pixel_size=1.0):
    """From the x, y and z components."""
    bx, by, bz = np.asarray(bottom, np.float32)
    return Frame({"Br": bz, "Bp": bx, "Bt": -by}, pixel_size)


def twisted_region(side=40, layers=24):
    """Low and Lou's field, well clear of the edges and as strong as a sunspot."""
    b = low_lou(side, 1.6, layers)
    return b * (2000 / np.abs(b[2, 0]).max())
