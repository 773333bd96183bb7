"""From a frame to what a network is shown: the one path for training and for serving."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image

from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.domain.magnetograms import Frame
from flared.models.cnn.manifest import MEGAMETRES_PER_LEVEL, Input
from flared.represent.field.cube import Cube
from flared.represent.views import View

# Half precision halves what a training set takes on disk. Serving rounds alike.
STORED = np.float16

_MAX_UNKNOWN_SHARE = 0.5


class Layer(NamedTuple):
    """The field at one height, in gauss, with row 0 south.

    Attributes:
        values: One component, or those towards the west, the north and up.
        pixel_size: In megametres.
    """

    values: Floats
    pixel_size: float


def level_of(cube: Cube, level: int) -> Layer:
    return Layer(cube.layer(level * MEGAMETRES_PER_LEVEL).astype(STORED), cube.cell_size)


def layer_of(frame: Frame, wanted: Input, above: Callable[[Frame, int], Layer]) -> Layer:
    """``above`` gives all three components at a level that has to be extrapolated."""
    if missing := [it for it in wanted.segments if it not in frame.segments]:
        raise DataError(
            f"the model reads the segments {', '.join(wanted.segments)}, and there is no "
            f"{' or '.join(missing)}"
        )
    measured = [frame.segments[it] for it in wanted.segments]
    if (unknown := max(np.isnan(it).mean() for it in measured)) > _MAX_UNKNOWN_SHARE:
        raise DataError(f"{unknown:.0%} of the image is blank")
    if wanted.level:
        values, pixel_size = above(frame, wanted.level)
        return Layer(values[-wanted.channels :].astype(np.float32), pixel_size)
    if wanted.field == "vector":
        measured = [frame.segments["Bp"], -frame.segments["Bt"], frame.segments["Br"]]
    return Layer(np.nan_to_num(np.stack(measured)), frame.pixel_size)


def picture(layer: Layer, limit: float, size: int, view: View | None) -> Floats:
    """Shaped (components, size, size), from -1 to 1, with row 0 north.

    Without a view, the whole patch is stretched to a square. The horizontal field saturates by
    its magnitude, so that it keeps its direction.
    """
    if view:
        field = np.stack([view.picture(it, layer.pixel_size) for it in layer.values])
    else:
        field = layer.values[:, ::-1]
    horizontal, vertical = field[:-1] / limit, field[-1] / limit
    horizontal /= np.maximum(np.linalg.norm(horizontal, axis=0), 1)
    resized = [
        Image.fromarray(it.astype(np.float32)).resize((size, size), Image.Resampling.BILINEAR)
        for it in (*horizontal, vertical.clip(-1, 1))
    ]
    return np.array(resized, STORED)
