"""The field in a box above a region, and its file."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from flared.domain.array_files import save_arrays
from flared.domain.arrays import Floats
from flared.domain.errors import DataError


@dataclass(frozen=True)
class Cube:
    """A field on cubic cells over the whole patch.

    Attributes:
        b: In gauss, shaped (3, nz, ny, nx). The components are x (west), y (north) and z (up).
            Layer 0 is the photosphere, row 0 is south and column 0 is east.
        cell_size: In megametres.
        steps: How many the search took on the finest grid. The file does not keep it, nor ``warm``.
        warm: Whether the search started from a previous cube.
    """

    b: Floats
    cell_size: float
    steps: int = 0
    warm: bool = False

    @property
    def height(self) -> float:
        """Of the top layer, in megametres."""
        return (self.b.shape[1] - 1) * self.cell_size

    def layer(self, height: float) -> Floats:
        """The field at ``height`` megametres, shaped (3, ny, nx). It is linear between layers."""
        if not 0 <= height <= self.height:
            raise DataError(f"the cube reaches from 0 to {self.height:.1f} Mm, not to {height:g}")
        share, below = math.modf(height / self.cell_size)
        pair = self.b[:, int(below) : int(below) + 2]
        return (1 - share) * pair[:, 0] + share * pair[:, -1]

    def save(self, path: Path) -> None:
        save_arrays({"b": self.b, "cell_size": self.cell_size}, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as file:
                b, cell_size = file["b"].astype(np.float32), float(file["cell_size"])
        except OSError as error:
            raise DataError(f"cannot read {path}: {error.strerror}") from error
        except Exception as error:  # numpy has no one type for a damaged file.
            raise DataError(f"{path} is cut short, or is not a cube that flared wrote") from error
        shaped = b.ndim == 4 and len(b) == 3 and min(b.shape) > 1
        if not (shaped and np.isfinite(b).all() and 0 < cell_size < math.inf):
            raise DataError(f"{path} does not hold a finite field shaped (3, nz, ny, nx)")
        return cls(b, cell_size)
