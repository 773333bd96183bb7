"""Feature selection by StarMiner's statistical association rules."""

import numpy as np
from pydantic import Field
from scipy.special import ndtri

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.represent.selecting import Selection


class StarMiner(Selection):
    """Keeps the features that behave in one class both uniformly and unlike the other.

    On features scaled from 0 to 1, a rule needs class means at least ``min_difference`` apart, a
    deviation of at most ``max_deviation`` in either class, and a Z test that tells the means apart
    with ``confidence``. With ``keep``, only that many stay: those with the largest Z.
    """

    keep: int | None = Field(None, ge=1)
    min_difference: float = Field(0.02, ge=0, le=1)
    max_deviation: float = Field(0.2, gt=0)
    confidence: float = Field(0.99, gt=0, lt=1)

    def select(self, features: Floats, labels: Mask) -> Ints:
        sides = features[labels], features[~labels]
        means = [it.mean(axis=0, dtype=np.float64) for it in sides]
        deviations = [it.std(axis=0, dtype=np.float64) for it in sides]
        difference = np.abs(means[0] - means[1])
        error = np.sqrt(sum(it**2 / len(side) for it, side in zip(deviations, sides, strict=True)))
        z = difference / np.maximum(error, np.finfo(np.float32).tiny)
        rules = np.flatnonzero(
            (difference >= self.min_difference)
            & (np.minimum(*deviations) <= self.max_deviation)
            & (z > ndtri((1 + self.confidence) / 2))
        )
        if not len(rules):
            raise ModelError(
                "StarMiner found no feature that tells the classes apart; lower its min_difference "
                "or confidence, or raise max_deviation"
            )
        return rules[np.argsort(-z[rules], kind="stable")[: self.keep]]
