"""Filling unknown features with what the known ones lead one to expect."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints, Mask

_ROUNDS = 8
_SHRINKAGE = 0.02


@dataclass(frozen=True)
class ConditionalMeans:
    """Standardises features, and fills the gaps as if the features were jointly normal.

    Putting in the plain mean would make a great region look average for lack of one keyword.
    """

    mean: Floats
    deviation: Floats
    covariance: Floats

    @classmethod
    def fit(cls, features: Floats) -> Self:
        """By expectation and maximisation. A feature that is never known is ignored for good."""
        count = features.shape[1]
        known = pd.DataFrame(features, dtype=np.float64)
        deviation = known.std(ddof=0).where(lambda it: it >= 1e-6, np.inf).to_numpy()
        fitted = cls(known.mean().fillna(0).to_numpy(), deviation, np.eye(count))
        for _ in range(_ROUNDS):
            filled = fitted.standardise(features)
            doubt = np.zeros((count, count))
            for rows, unknown, weights in fitted._patterns(np.isnan(features)):
                explained = fitted.covariance[unknown][:, ~unknown] @ weights
                block = np.ix_(unknown, unknown)
                doubt[block] += len(rows) * (fitted.covariance[block] - explained)
            covariance = (filled.T @ filled + doubt) / len(features)
            fitted = cls(fitted.mean, deviation, covariance)
        return fitted

    def standardise(self, features: Floats) -> Floats:
        scores = (features - self.mean) / self.deviation
        for rows, unknown, weights in self._patterns(np.isnan(features)):
            scores[np.ix_(rows, unknown)] = scores[np.ix_(rows, ~unknown)] @ weights
        return scores

    def _patterns(self, gaps: Mask) -> Iterator[tuple[Ints, Mask, Floats]]:
        """The rows with each pattern of gaps, and the weights that predict it from the rest."""
        packed = np.ascontiguousarray(np.packbits(gaps, axis=1))
        _, pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
        order = np.argsort(pattern, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(pattern[order])) + 1):
            if len(rows) and (unknown := gaps[rows[0]]).any():
                known = self.covariance[~unknown]
                among_known = known[:, ~unknown] + _SHRINKAGE * np.eye(len(known))
                yield rows, unknown, np.linalg.solve(among_known, known[:, unknown])
