"""What the numpy representations share."""

from functools import cache

import numpy as np

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ConfigError
from flared.plugin.steps import Transform


def without_gaps(batch: Floats) -> Mask:
    return np.asarray(np.isfinite(batch).all(axis=tuple(range(1, batch.ndim))))


def in_chunks(transform: Transform, size: int) -> Transform:
    """Bounds a transform's memory and shields it from gaps: a sample with one comes out as NaN."""

    @cache
    def shape_made(shape: tuple[int, ...]) -> tuple[int, ...]:
        return transform(np.zeros((1, *shape), np.float32)).shape[1:]

    def apply(batch: Floats) -> Floats:
        made = np.empty((len(batch), *shape_made(batch.shape[1:])), np.float32)
        is_whole = without_gaps(batch)
        made[~is_whole], whole = np.nan, np.flatnonzero(is_whole)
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
