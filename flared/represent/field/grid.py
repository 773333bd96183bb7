"""Boxes of nodes, and the matrices that act along their axes.

A dense matrix for each axis makes every operator one matrix product, which is what both BLAS and
a GPU do best, and its adjoint is its transpose.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline

from flared.domain.arrays import Floats
from flared.represent.field.arrays import Array, along, like

X, Y, Z = -1, -2, -3

_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Grid:
    """Both tuples are in the order z, y, x. Spacings are in cells of the finest grid."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...] = (1.0, 1.0, 1.0)

    def halved(self) -> Self:
        """The same box, with half the nodes along each axis."""
        shape = tuple((it + 1) // 2 for it in self.shape)
        spacing = (self.spacing[it] * (self.shape[it] - 1) / (shape[it] - 1) for it in (Z, Y, X))
        return type(self)(shape, tuple(spacing))

    def derivative(self, axis: int) -> Floats:
        """The slope of a cubic spline, which is accurate down to waves of three cells."""
        nodes = np.arange(self.shape[axis]) * self.spacing[axis]
        matrix = CubicSpline(nodes, np.eye(len(nodes)))(nodes, 1)
        # The far entries would be subnormal numbers, on which a CPU is very slow.
        return np.where(np.abs(matrix) > _NEGLIGIBLE, matrix, 0)

    def resampled(self, field: Array) -> Array:
        """A field over the same box, on this grid's nodes. Each face comes from its own face."""
        for axis in (Z, Y, X):
            old, new = field.shape[axis], self.shape[axis]
            matrix = interpolation(np.linspace(0, old - 1, new), old)
            matrix[[0, -1]] = np.eye(old)[[0, -1]]
            field = along(axis, like(field, matrix), field)
        return field


def interpolation(positions: Floats, count: int) -> Floats:
    """From ``count`` nodes to evenly spaced positions among them, and zero beyond them.

    It is linear, and averages where the positions are further apart than the nodes.
    """
    reach = max(positions[1] - positions[0], 1)
    weights = np.maximum(1 - np.abs(positions[:, None] - np.arange(count)) / reach, 0) / reach
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), _NEGLIGIBLE)
