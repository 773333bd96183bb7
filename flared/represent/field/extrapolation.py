"""From a vector magnetogram to the field above it."""

import math
from typing import Literal

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from flared.config.fields import Section
from flared.config.settings import Device
from flared.domain.magnetograms import SHARP_PIXEL_SIZE, Frame
from flared.represent.field.arrays import like, on_device, on_host
from flared.represent.field.cube import Cube
from flared.represent.field.forcefree import force_free_field
from flared.represent.field.functional import Boundary
from flared.represent.field.photosphere import FEWEST_CELLS, Photosphere
from flared.represent.field.potential import potential_field
from flared.represent.field.preprocessing import preprocessed
from flared.represent.field.warm import carried_over

Method = Literal["potential", "nlfff"]

_CELLS_ACROSS_A_SMALL_PATCH = 32
_MOST_CELLS_ALONG_AN_AXIS = 1024
_BUFFER = 0.1
_TRUST = 0.2
# A weaker horizontal field is mostly noise, and is trusted in proportion.
_TRUSTED_GAUSS = 500.0


class Extrapolation(Section):
    """How to extrapolate.

    Attributes:
        cell_size: In megametres. A small patch gets finer cells, though none finer than a pixel.
        height: The cube reaches at least this many megametres.
        max_cells: A larger cube gets coarser cells. This bounds time and memory.
        steps: The most that the search takes on the finest grid.
        tolerance: It ends sooner when a step lowers the functional by under this share.
    """

    method: Method = "nlfff"
    cell_size: float = Field(round(4 * SHARP_PIXEL_SIZE, 3), gt=0, le=100)
    height: float = Field(80, gt=0, le=1000)
    max_cells: int = Field(2_000_000, ge=10_000, le=100_000_000)
    steps: int = Field(60, ge=1, le=10_000)
    tolerance: float = Field(1e-3, ge=0, lt=1)

    def photosphere(self, frame: Frame) -> Photosphere:
        """The frame on the cells that these settings give it."""
        shape = next(iter(frame.segments.values())).shape
        short, long = sorted(it * frame.pixel_size for it in shape)
        size = max(
            min(self.cell_size, short / _CELLS_ACROSS_A_SMALL_PATCH),
            frame.pixel_size,
            math.cbrt(short * long * self.height / self.max_cells),
            math.sqrt(short * long * FEWEST_CELLS / self.max_cells),
            max(long, self.height) / _MOST_CELLS_ALONG_AN_AXIS,
        )
        return Photosphere.of(frame, size)


def extrapolate(
    frame: Frame, settings: Extrapolation, device: Device = "cpu", previous: Cube | None = None
) -> Cube:
    """The field above a frame's ``Br``, ``Bp`` and ``Bt``. Raises ``DataError`` if they are unfit.

    ``previous``, the region's last cube, shortens the search. It is ignored if it shows another
    region. Any device but ``cpu`` may import torch.
    """
    photosphere = settings.photosphere(frame)
    layers = max(math.ceil(settings.height / photosphere.cell_size) + 1, FEWEST_CELLS)
    potential = potential_field(on_device(photosphere.b[2], device), layers)
    if settings.method == "potential":
        return Cube(on_host(potential), photosphere.cell_size)

    bottom = preprocessed(photosphere.b, on_host(potential[:, 0, ...]))
    faces = 1.0 * potential
    faces[:, 0, ...] = like(faces, bottom)
    trust = _TRUST * photosphere.known * np.minimum(np.hypot(*bottom[:2]) / _TRUSTED_GAUSS, 1)
    guess = None if previous is None else carried_over(previous, photosphere, layers)
    # On two cores, a second thread saves a sixth of the time, and takes ten times as long when
    # another process wants its core.
    with threadpool_limits(1, "blas"):
        field, steps = force_free_field(
            potential,
            Boundary(faces, _BUFFER, like(faces, trust)),
            steps=settings.steps,
            tolerance=settings.tolerance,
            guess=None if guess is None else like(faces, guess),
        )
    return Cube(on_host(field), photosphere.cell_size, steps, warm=guess is not None)
