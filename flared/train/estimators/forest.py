"""A time series forest, on the ``intervals`` representation."""

import numpy as np
from pydantic import Field

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.train.estimators.growing import grow
from flared.train.estimators.votes import forest_graph


class TimeSeriesForest(Options):
    """Each tree splits by entropy on the features of its own few intervals."""

    trees: int = Field(100, ge=1)
    intervals: int = Field(28, ge=1)
    min_samples_leaf: int = Field(1, ge=1)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1)
        by_interval = np.arange(flat.shape[1]).reshape(features.shape[1], -1)
        random = np.random.default_rng(seed)
        drawn = [random.permutation(by_interval)[: self.intervals] for _ in range(self.trees)]
        forest = grow(flat, labels, np.reshape(drawn, (self.trees, -1)), self.min_samples_leaf)
        return forest_graph(forest, features.shape[1:])
