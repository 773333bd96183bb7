"""Feature selection by ReliefF."""

import numpy as np
from pydantic import Field

from flared.domain.arrays import Floats, Ints, Mask
from flared.represent.selecting import Selection


class Relief(Selection):
    """Keeps the features that differ most from the nearest samples of the other class, and least
    from those of the same class."""

    keep: int = Field(ge=1)
    neighbours: int = Field(10, ge=1)
    probes: int = Field(500, ge=1)
    seed: int = Field(0, ge=0)

    def select(self, features: Floats, labels: Mask) -> Ints:
        weights = np.zeros(features.shape[1])
        for probe in np.random.default_rng(self.seed).permutation(len(features))[: self.probes]:
            differences = np.abs(features - features[probe])
            nearest = np.argsort(differences.sum(axis=1))
            nearest = nearest[nearest != probe]
            same = labels[nearest] == labels[probe]
            weights += differences[nearest[~same][: self.neighbours]].sum(axis=0)
            weights -= differences[nearest[same][: self.neighbours]].sum(axis=0)
        return np.argsort(-weights)[: self.keep]
