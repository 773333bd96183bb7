"""Arithmetic on probabilities that the built-in models share."""

import numpy as np

from flared.domain.arrays import Floats, Ints

# Nothing is certain, and nothing impossible.
_LEAST, _MOST = 1e-6, 0.9995


def bounded(probability: Floats) -> Floats:
    return np.clip(probability, _LEAST, _MOST)


def logistic(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def strongest_region(values: Floats, issues: Ints, count: int) -> Floats:
    """For each issue time, the largest of its regions' values, or 0. ``issues`` must ascend."""
    largest = np.zeros((count, *values.shape[1:]))
    present, first = np.unique(issues, return_index=True)
    largest[present] = np.maximum.reduceat(np.nan_to_num(values), first)
    return largest
