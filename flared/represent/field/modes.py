"""The unknowns of the search: amplitudes of the standing waves in a box.

The functional is close to ∫ |∇B|². Dividing each wave by its wavenumber gives long and short ones
the same curvature, so the number of steps hardly grows with the grid. The waves vanish on every
fixed face, so no step can move one.
"""

import numpy as np
from array_api_compat import array_namespace
from scipy.linalg import eigh_tridiagonal

from flared.domain.arrays import Floats
from flared.represent.field.arrays import Array, along, like
from flared.represent.field.functional import DIVERGENCE_WEIGHT, Boundary
from flared.represent.field.grid import Grid, X, Y, Z

# Horizontal derivatives are blind to the shortest waves, so a measured bottom's noise would rise
# through the box in them.
_RESOLVED = 0.8


class Modes:
    def __init__(self, grid: Grid, boundary: Boundary) -> None:
        model = boundary.faces
        self._xp = array_namespace(model)
        measured = boundary.trust is not None
        (kx, x), (ky, y) = (_waves(grid, it, _RESOLVED if measured else 1) for it in (X, Y))
        hold = float(self._xp.mean(boundary.trust)) if measured else None
        vertical = [_waves(grid, Z, hold=it) for it in (hold, hold, None)]
        kz, z = (np.stack(it) for it in zip(*vertical, strict=True))
        curvature = kz[:, :, None, None] + ky[:, None] + kx
        for component, own in enumerate([kx, ky[:, None], kz[2, :, None, None]]):
            curvature[component] += (DIVERGENCE_WEIGHT - 1) * own
        self._x, self._y, self._z, self._scale = (
            like(model, it) for it in (x, y, z, curvature**-0.5)
        )

    def zeros(self) -> Array:
        return self._xp.zeros_like(self._scale)

    def field(self, amplitudes: Array) -> Array:
        return along(X, self._x, along(Y, self._y, along(Z, self._z, amplitudes * self._scale)))

    def gradient(self, by_field: Array) -> Array:
        """From a gradient with respect to the field, that with respect to the amplitudes."""
        waves = along(Z, self._z.mT, along(Y, self._y.mT, along(X, self._x.mT, by_field)))
        return waves * self._scale


def _waves(
    grid: Grid, axis: int, share: float = 1, hold: float | None = None
) -> tuple[Floats, Floats]:
    """The squared wavenumbers of the longest waves along an axis, and their shapes as columns.

    The last node is fixed. So is the first, unless a spring of stiffness ``hold`` holds it.
    """
    count, spacing = grid.shape[axis], grid.spacing[axis]
    first = int(hold is None)
    diagonal = np.full(count - 1 - first, 2.0)
    if hold is not None:
        diagonal[0] = 1 + hold * spacing
    squares, shapes = eigh_tridiagonal(diagonal, -np.ones(len(diagonal) - 1))
    kept = round(share * (count - 2))
    return squares[:kept] / spacing**2, np.pad(shapes[:, :kept], [(first, 1), (0, 0)])
