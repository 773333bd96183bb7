"""Low and Lou's (1990) exact force-free field, as case I of Schrijver et al. (2006) places it."""

import math
from functools import cache
from typing import Any

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from flared.domain.arrays import Floats

_DEPTH = 0.3
_TILT = math.pi / 4
_POLE = 1 - 1e-9


def low_lou(side: int, half_width: float = 1, layers: int | None = None) -> Floats:
    """Shaped (3, layers, side, side). By default, x and y span ±1 and z spans 0 to 2."""
    across = np.linspace(-half_width, half_width, side)
    heights = np.arange(layers or side) * (across[1] - across[0])
    z, y, x = np.meshgrid(heights + _DEPTH, across, across, indexing="ij")
    position = np.stack([x, y, z])
    axis = np.array([math.sin(_TILT), 0, math.cos(_TILT)]).reshape(3, 1, 1, 1)
    radius = np.linalg.norm(position, axis=0)
    outward = position / radius
    mu = (outward * axis).sum(axis=0).clip(-_POLE, _POLE)
    # Both have the length sin θ.
    southward, around = mu * outward - axis, np.cross(axis, outward, axis=0)
    eigenvalue, profile = _eigenfunction()
    p, slope = profile(mu.ravel()).reshape(2, *mu.shape)
    sideways = (southward + math.sqrt(eigenvalue) * p * around) * p / (1 - mu**2)
    return ((sideways - slope * outward) / radius**3).astype(np.float32)


def vector_error(found: Floats, true: Floats) -> float:
    """Schrijver et al.'s En."""
    return float(np.linalg.norm(found - true, axis=0).sum() / np.linalg.norm(true, axis=0).sum())


def energy_ratio(found: Floats, true: Floats) -> float:
    return float(np.square(found).sum() / np.square(true).sum())


@cache
def _eigenfunction() -> tuple[float, Any]:
    """a² and P for (1 − μ²) P″ + 2P + 2a² P³ = 0, with P = 0 at both poles and one node between."""

    def shoot(eigenvalue: float) -> Any:
        def equation(mu: float, p: Floats) -> list[float]:
            return [p[1], -2 * (p[0] + eigenvalue * p[0] ** 3) / (1 - mu**2)]

        start = [10 * (1 - _POLE), 10]
        return solve_ivp(equation, (-_POLE, _POLE), start, rtol=1e-8, atol=1e-10, dense_output=True)

    eigenvalue = brentq(lambda it: shoot(it).y[0, -1], 0.4, 0.45)
    return eigenvalue, shoot(eigenvalue).sol
