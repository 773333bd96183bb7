"""Makes a measured bottom layer one that a force-free field can stand on.

The photosphere is not force-free, and its horizontal field is noisy. Only that field is changed,
so the flux, and with it the potential field, stays as measured.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from flared.domain.arrays import Floats

_SMOOTHING_CELLS = 0.6
_NEWTON_STEPS = 8


def preprocessed(measured: Floats, potential: Floats) -> Floats:
    """``measured`` with smooth currents, and with the net force and torque of ``potential``.

    Both are shaped (3, ny, nx). A potential field's force and torque are zero but for what crosses
    the patch's edge. Each step is the least change that meets the six linearised conditions.
    """
    currents = gaussian_filter(measured - potential, _SMOOTHING_CELLS, axes=(1, 2))
    b = np.concatenate([(potential + currents)[:2], measured[2:]], dtype=np.float64)
    target, _ = force_and_torque(potential)
    for _ in range(_NEWTON_STEPS):
        found, slopes = force_and_torque(b)
        change = np.linalg.lstsq(slopes.reshape(len(found), -1), target - found, rcond=1e-4)[0]
        b[:2] += change.reshape(b[:2].shape)
    return b.astype(np.float32)


def force_and_torque(b: Floats) -> tuple[Floats, Floats]:
    """The six integrals of the Maxwell stress, and their slopes with respect to Bx and By."""
    bx, by, bz = b.astype(np.float64)
    y, x = (it - it.mean() for it in np.indices(bz.shape) / max(bz.shape))
    pressure, zero = bz**2 - bx**2 - by**2, np.zeros_like(bz)
    terms = [
        (bx * bz, (bz, zero)),
        (by * bz, (zero, bz)),
        ((y * bx - x * by) * bz, (y * bz, -x * bz)),
        *((arm * pressure, (-2 * arm * bx, -2 * arm * by)) for arm in (1, x, y)),
    ]
    return np.array([it.sum() for it, _ in terms]), np.array([it for _, it in terms])
