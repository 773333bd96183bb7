"""Feature selection by ReliefF."""

from dataclasses import dataclass

import numpy as np

from flared.domain.arrays import Floats, Mask
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform


@dataclass(frozen=True)
class Relief(Step):
    """Keeps the features that differ most from the nearest samples of the other class, and least
    from those of the same class."""

    keep: int
    neighbours: int = 10
    probes: int = 500
    seed: int = 0

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        features = batch / np.maximum(np.ptp(batch, axis=0), np.finfo(np.float32).tiny)
        weights = np.zeros(features.shape[1])
        for probe in np.random.default_rng(self.seed).permutation(len(batch))[: self.probes]:
            differences = np.abs(features - features[probe])
            nearest = np.argsort(differences.sum(axis=1))
            nearest = nearest[nearest != probe]
            same = labels[nearest] == labels[probe]
            weights += differences[nearest[~same][: self.neighbours]].sum(axis=0)
            weights -= differences[nearest[same][: self.neighbours]].sum(axis=0)
        return {"selected": np.sort(np.argsort(-weights)[: self.keep])}

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        return lambda batch: batch[:, learnt["selected"]]
