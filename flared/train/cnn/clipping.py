"""The field strength at which a level saturates."""

from collections.abc import Iterable

import numpy as np

from flared.domain.arrays import Floats
from flared.models.cnn.pictures import Layer

# In gauss, each 0.5% above the last.
_EDGES = np.append(0, np.geomspace(1e-3, 1e5, 3700))


def matching_limit(photosphere: Iterable[Layer], above: Iterable[Layer], clip: float) -> float:
    """What saturates as large a share of the area above as ``clip`` does of the photosphere."""
    kept = np.interp(clip, _EDGES[1:], _share_below_each_edge(photosphere))
    enough = _share_below_each_edge(above) >= kept
    return float(f"{_EDGES[1:][enough.argmax()]:.4g}")


def _share_below_each_edge(layers: Iterable[Layer]) -> Floats:
    area = np.zeros(len(_EDGES) - 1)
    for values, pixel_size in layers:
        area += np.histogram(np.abs(values[-1]), _EDGES)[0] * pixel_size**2
    below = area.cumsum()
    return below / (below[-1] or 1)
