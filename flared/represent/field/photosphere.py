"""From a frame's pixels to the bottom layer of a cube."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image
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

        def averaged(values: Floats) -> Floats:
            image = Image.fromarray(np.where(measured, values, 0).astype(np.float32))
            return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BOX))

        known = averaged(np.ones_like(br))
        b = np.stack([averaged(it) for it in (bp, -bt, br)])
        if np.abs(b[2]).max() < 1e-6:
            raise DataError("Br is zero everywhere, so there is no field to extrapolate")
        nearby = np.maximum(gaussian_filter(known, _HOLE_BLUR), _HOLE_FADE)
        b += (1 - known) * gaussian_filter(b, _HOLE_BLUR, axes=(1, 2)) / nearby
        return cls(b, known, frame.pixel_size * math.sqrt(br.size / known.size))
