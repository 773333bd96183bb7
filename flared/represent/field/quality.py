"""How good an extrapolation is, and how much energy it holds."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.magnetograms import CENTIMETRES_PER_MEGAMETRE
from flared.represent.field.cube import Cube
from flared.represent.field.functional import curl_and_divergence
from flared.represent.field.grid import X, Y, Z
from flared.represent.field.photosphere import Photosphere
from flared.represent.field.potential import potential_field

_TINY = 1e-20


@dataclass(frozen=True)
class Quality:
    """Over the whole cube, by centred differences, which the solver does not use.

    Attributes:
        current_weighted_sine: Σ|J × B| / |B| over Σ|J|: 0 in a force-free field.
        fractional_flux: The mean of |∇·B| Δ / 6|B|: 0 in a field without sources.
        horizontal_match: The cosine between layer 0's horizontal field and the measured one.
        flux_imbalance: Net flux over unsigned flux. The net flux must leave by the sides or top.
        energy: In ergs, as ``potential_energy`` and ``free_energy`` are.
    """

    current_weighted_sine: float
    fractional_flux: float
    horizontal_match: float
    flux_imbalance: float
    energy: float
    potential_energy: float
    free_energy: float

    @classmethod
    def of(cls, cube: Cube, measured: Photosphere) -> Self:
        b, bz = cube.b, measured.b[2]
        current, divergence = curl_and_divergence(*np.gradient(b, axis=(X, Y, Z)))
        strength = np.linalg.norm(b, axis=0) + _TINY
        across = np.linalg.norm(np.cross(current, b / strength, axis=0), axis=0)
        total = energy(b, cube.cell_size)
        potential = energy(potential_field(bz, b.shape[Z]), cube.cell_size)
        return cls(
            current_weighted_sine=float(across.sum() / np.linalg.norm(current, axis=0).sum()),
            fractional_flux=float(np.mean(np.abs(divergence) / strength) / 6),
            horizontal_match=cosine(b[:2, 0], measured.b[:2]),
            flux_imbalance=float(bz.sum() / np.abs(bz).sum()),
            energy=total,
            potential_energy=potential,
            free_energy=total - potential,
        )


def energy(b: Floats, cell_size: float) -> float:
    """∫ B² / 8π dV in ergs, from the photosphere to the top layer."""
    by_layer = np.square(b, dtype=np.float64).sum(axis=(0, Y, X))
    volume = (cell_size * CENTIMETRES_PER_MEGAMETRE) ** 3
    return float(np.trapezoid(by_layer)) * volume / (8 * math.pi)


def cosine(first: Floats, second: Floats) -> float:
    """Between two images taken as vectors; 0 if either is empty."""
    lengths = float(np.linalg.norm(first)) * float(np.linalg.norm(second))
    return float(np.vdot(first, second)) / (lengths + _TINY)
