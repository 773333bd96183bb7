"""FPCKNN: fast imputation from the nearest neighbours by Pearson's correlation."""

import numpy as np
from pydantic import Field

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ModelError
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.preprocess.gaps import interpolate
from flared.preprocess.scaling import Arcsinh

_CHUNK = 512
_TINY = 1e-30


class Fpcknn(Options, Step):
    """Fills gaps from the saved training windows that correlate best with what is there.

    The donors are other regions, so they lend only their shape, which is moved to meet the values
    on both sides of a gap, and kept within the channel's range in that window. An empty channel
    takes their values, and an empty window stays empty.
    """

    neighbours: int = Field(2, ge=1)
    donors: int = Field(100, ge=1, le=10_000)
    seed: int = Field(0, ge=0)

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        gaps = np.isnan(batch)
        usable = np.flatnonzero(gaps.sum(axis=2).max(axis=1) < batch.shape[2])
        if not len(usable):
            raise ModelError("fpcknn found no training window with every channel; leave one out")
        shuffled = np.random.default_rng(self.seed).permutation(usable)
        fullest = shuffled[np.argsort(gaps.sum(axis=(1, 2))[shuffled], kind="stable")]
        donors = interpolate(batch[fullest[: self.donors]])
        return {"donors": donors, **Arcsinh().fit(donors, labels)}

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        # On one scale for all channels: the raw correlation would be decided by the largest.
        unit = learnt["unit"].astype(np.float64)
        levels = np.arcsinh(learnt["donors"] / unit)
        mean = levels.mean(axis=(0, 2), keepdims=True)
        spread = np.maximum(levels.std(axis=(0, 2), keepdims=True), 1e-6)
        donors = (levels - mean) / spread

        def fill(windows: Floats) -> Floats:
            scores = (np.arcsinh(windows / unit) - mean) / spread
            likeness = _correlations(scores, donors).round(9)
            nearest = np.argsort(-likeness, axis=1, kind="stable")[:, : self.neighbours]
            guide = donors[nearest].mean(axis=1)
            filled = guide + np.nan_to_num(interpolate(scores - guide))
            low, high = (it.reduce(windows, axis=2, keepdims=True) for it in (np.fmin, np.fmax))
            values = np.fmin(np.fmax(np.sinh(filled * spread + mean) * unit, low), high)
            return np.where(np.isnan(windows), values, windows)

        def impute(batch: Floats) -> Floats:
            gaps, filled = np.isnan(batch), batch.copy()
            holed = np.flatnonzero(gaps.any(axis=(1, 2)) & ~gaps.all(axis=(1, 2)))
            for first in range(0, len(holed), _CHUNK):
                rows = holed[first : first + _CHUNK]
                filled[rows] = fill(batch[rows])
            return filled

        return impute


def _correlations(windows: Floats, donors: Floats) -> Floats:
    """Of each window with each donor, over the values that the window has."""
    own, theirs = windows.reshape(len(windows), -1), donors.reshape(len(donors), -1).T
    present = np.isfinite(own).astype(np.float64)
    centred = np.nan_to_num(own - np.nanmean(own, axis=1, keepdims=True))
    squares = present @ theirs**2 - (present @ theirs) ** 2 / present.sum(axis=1, keepdims=True)
    scale = squares * (centred**2).sum(axis=1, keepdims=True)
    return centred @ theirs / np.sqrt(np.maximum(scale, _TINY))
