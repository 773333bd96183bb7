"""What the optimisation method minimises, and its exact gradient."""

from dataclasses import dataclass

import numpy as np
from array_api_compat import array_namespace

from flared.domain.arrays import Floats
from flared.represent.field.arrays import Array, along, dot, like
from flared.represent.field.grid import Grid, X, Y, Z

DIVERGENCE_WEIGHT = 3.0
# Keeps α finite at a null, as a share of the bottom's root-mean-square field.
_NULL = 1e-3


@dataclass(frozen=True)
class Boundary:
    """What is known of the field.

    Attributes:
        faces: A whole box, of which only the six faces count.
        buffer: The share of each axis over which the force counts less and less, towards the sides
            and the top. Faces that are only a guess need one.
        trust: How firmly each pixel holds the bottom's horizontal field, shaped (ny, nx). Without
            it, that field is fixed, as the vertical one always is.
    """

    faces: Array
    buffer: float = 0.0
    trust: Array | None = None


class Functional:
    """Half of ∫ (w |J × B|² / B² + 3 |∇·B|²) dV + ∫ trust |B − observed|² dA, per cell.

    With α = J·B / B², the first term is |J − αB|², whose gradient is short. The integrand is taken
    midway between layers: centred differences would let odd and even layers drift apart.
    """

    def __init__(self, grid: Grid, boundary: Boundary) -> None:
        faces = boundary.faces
        self._xp = array_namespace(faces)
        self._bottom = faces[:, 0, ...]
        self._trust = None if boundary.trust is None else boundary.trust / grid.spacing[Z]
        self._dx, self._dy = (like(faces, grid.derivative(it)) for it in (X, Y))
        self._dz = 2 / grid.spacing[Z]
        self._weight = like(faces, _weight(grid, boundary.buffer) / 4)
        self._null = 4 * _NULL**2 * dot(self._bottom, self._bottom) / grid.shape[Y] / grid.shape[X]

    def __call__(self, field: Array) -> tuple[float, Array]:
        # Twice the field midway between layers. A quarter in each term makes up for it.
        b = field[:, 1:, ...] + field[:, :-1, ...]
        rise = field[:, 1:, ...] - field[:, :-1, ...]
        rise *= self._dz
        current, divergence = curl_and_divergence(
            along(X, self._dx, b), along(Y, self._dy, b), rise
        )
        alpha = _inner(current, b) / (_inner(b, b) + self._null)
        across = current - alpha * b
        across *= self._weight
        sources = DIVERGENCE_WEIGHT / 4 * divergence
        value = dot(across, current) + dot(sources, divergence)

        xp, (x, y, z) = self._xp, self._xp.unstack(across)
        by_b = along(X, self._dx.mT, xp.stack([sources, z, -y]))
        by_b += along(Y, self._dy.mT, xp.stack([-z, sources, x]))
        by_b -= alpha * across
        by_rise = xp.stack([y, -x, sources])
        by_rise *= self._dz
        gradient = xp.zeros_like(field)
        gradient[:, 1:, ...] = by_b + by_rise
        gradient[:, :-1, ...] += by_b - by_rise

        if self._trust is not None:
            departure = field[:, 0, ...] - self._bottom
            pull = self._trust * departure
            value += dot(pull, departure)
            gradient[:, 0, ...] += pull
        return value / 2, gradient


def curl_and_divergence(dx: Array, dy: Array, dz: Array) -> tuple[Array, Array]:
    """From the derivatives of all three components along each axis."""
    curl = array_namespace(dx).stack([dy[2] - dz[1], dz[0] - dx[2], dx[1] - dy[0]])
    return curl, dx[0] + dy[1] + dz[2]


def _inner(first: Array, second: Array) -> Array:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def _weight(grid: Grid, buffer: float) -> Floats:
    """1 inside, falling as a cosine to 0 at the sides and the top."""

    def fade(count: int) -> Floats:
        depth = (np.arange(count)[::-1] + 0.5) / max(buffer * count, 0.5)
        return np.sin(np.pi / 2 * np.minimum(depth, 1)) ** 2

    layers, rows, columns = fade(grid.shape[Z] - 1), fade(grid.shape[Y]), fade(grid.shape[X])
    return layers[:, None, None] * (rows * rows[::-1])[:, None] * (columns * columns[::-1])
