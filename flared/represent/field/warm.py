"""A first guess from the same region's previous cube."""

import numpy as np
from scipy.fft import irfft2, rfft2

from flared.domain.arrays import Floats
from flared.represent.field.arrays import along, like
from flared.represent.field.cube import Cube
from flared.represent.field.grid import X, Y, Z, interpolation
from flared.represent.field.photosphere import Photosphere
from flared.represent.field.potential import potential_field

_LEAST_CORRELATION = 0.8
_MOST_GROWTH = 3
# Carried over whole, currents that only fit noise build up from frame to frame, and a live cube
# drifts away from the cold ones that a model was trained on.
CARRIED = 0.75


def carried_over(previous: Cube, photosphere: Photosphere, layers: int) -> Floats | None:
    """What currents added to the previous field, on the new cells; None if it does not match.

    A live patch grows, shrinks and moves, so the two are aligned by their vertical fields.
    """
    step = photosphere.cell_size / previous.cell_size
    old, new = previous.b[2, 0], photosphere.b[2]
    for axis in (Y, X):
        if not 1 / _MOST_GROWTH <= new.shape[axis] * step / old.shape[axis] <= _MOST_GROWTH:
            return None
        positions = np.arange(0, old.shape[axis], step)
        old = along(axis, interpolation(positions, old.shape[axis]), old)
    shifts = tuple(np.add(old.shape, new.shape))
    overlaps = irfft2(rfft2(old, shifts) * rfft2(new[::-1, ::-1], shifts), shifts)
    if overlaps.max() <= _LEAST_CORRELATION * np.linalg.norm(old) * np.linalg.norm(new):
        return None
    best = np.unravel_index(overlaps.argmax(), overlaps.shape)
    cells = {Z: np.arange(layers)} | {
        axis: np.arange(1 - new.shape[axis], 1) + best[axis] for axis in (Y, X)
    }
    added = previous.b - potential_field(previous.b[2, 0], previous.b.shape[1])
    for axis, positions in cells.items():
        added = along(axis, like(added, interpolation(positions * step, added.shape[axis])), added)
    return CARRIED * added
