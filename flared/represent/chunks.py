"""What the numpy representations share."""

import numpy as np

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ConfigError
from flared.plugin.steps import Transform


def without_gaps(batch: Floats) -> Mask:
    return np.asarray(np.isfinite(batch).all(axis=tuple(range(1, batch.ndim))))


def in_chunks(transform: Transform, size: int) -> Transform:
    """Bounds a transform's memory and shields it from gaps: a sample with one comes out as NaN."""

    def apply(batch: Floats) -> Floats:
        shape = transform(np.zeros((1, *batch.shape[1:]), np.float32)).shape[1:]
        made = np.full((len(batch), *shape), np.nan, np.float32)
        whole = np.flatnonzero(without_gaps(batch))
        for first in range(0, len(whole), size):
            rows = whole[first : first + size]
            made[rows] = transform(batch[rows])
        return made

    return apply


def need_series(name: str, shape: tuple[int, ...], steps: int) -> None:
    if len(shape) != 2 or shape[1] < steps:
        raise ConfigError(
            f"{name} reads windows of at least {steps} steps, not samples shaped {shape}; put it "
            "first in the representation, and check input.steps"
        )
