"""From a frame's pixels to the bottom layer of a cube."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter

from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.domain.magnetograms import VECTOR, Frame

FEWEST_CELLS = 8
# No field on the Sun is this strong: such a value marks a bad pixel.
_IMPOSSIBLE_GAUSS = 20_000
_HOLE_BLUR = 2.0
_HOLE_FADE = 0.05


@dataclass(frozen=True)
class Photosphere:
    """The measured field, averaged into cells.

    Attributes:
        b: Its x, y and z components, shaped (3, ny, nx).
        known: The share of each cell that was measured.
        cell_size: In megametres.
    """

    b: Floats
    known: Floats
    cell_size: float

    @classmethod
    def of(cls, frame: Frame, cell_size: float) -> Self:
        """On whole cells of about ``cell_size`` megametres. Holes are filled from their edges."""
        if missing := [it for it in VECTOR if it not in frame.segments]:
            raise DataError(f"an extrapolation needs Br, Bp and Bt, and has no {missing[0]}")
        br, bp, bt = (frame.segments[it] for it in VECTOR)
        shape = [round(it * frame.pixel_size / cell_size) for it in br.shape]
        if min(shape) < FEWEST_CELLS:
            raise DataError(
                f"a patch of {br.shape[1]} by {br.shape[0]} pixels is too small or too narrow: it "
                f"needs {FEWEST_CELLS} cells of {cell_size:.2f} Mm along each side"
            )
        measured = np.all([np.abs(it) < _IMPOSSIBLE_GAUSS for it in (br, bp, bt)], axis=0)
        if (share := measured.mean()) < 0.5:
            raise DataError(f"only {share:.0%} of the patch has a vector field; it needs half")

        rows, columns = map(_averaging, br.shape, shape)
        images = bp, -bt, br, measured
        averaged = [
            rows @ np.where(measured, it, 0).astype(np.float32) @ columns.T for it in images
        ]
        b, known = np.stack(averaged[:3]), averaged[3]
        if np.abs(b[2]).max() < 1e-6:
            raise DataError("Br is zero everywhere, so there is no field to extrapolate")
        nearby = np.maximum(gaussian_filter(known, _HOLE_BLUR), _HOLE_FADE)
        b += (1 - known) * gaussian_filter(b, _HOLE_BLUR, axes=(1, 2)) / nearby
        return cls(b, known, frame.pixel_size * math.sqrt(br.size / known.size))


def _averaging(pixels: int, cells: int) -> Floats:
    """Each pixel's share of each cell. One that straddles two is split, which keeps the flux."""
    covered = (np.linspace(0, pixels, cells + 1)[:, None] - np.arange(pixels)).clip(0, 1)
    return (np.diff(covered, axis=0) * cells / pixels).astype(np.float32)
