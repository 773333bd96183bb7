"""The three baseline rankings of keywords. Each gives channel numbers, the best first."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import mutual_info_score

from flared.domain.arrays import Floats, Ints, Mask

_BINS = 16


def by_information(windows: Floats, flaring: Mask) -> Ints:
    """By the mutual information of the label and a channel's mean over its window."""
    return np.argsort(-_relevance(_binned(windows), flaring), kind="stable")


def by_mrmr(windows: Floats, flaring: Mask) -> Ints:
    """Each next channel has the most relevance, less its mean information with those before it."""
    binned = _binned(windows)
    relevance, redundancy = _relevance(binned, flaring), np.zeros(len(binned))
    order: list[int] = []
    for _ in binned:
        merit = relevance - redundancy / max(len(order), 1)
        merit[order] = -np.inf
        order.append(int(np.argmax(merit)))
        redundancy += _relevance(binned, binned[order[-1]])
    return np.array(order)


def by_distance(windows: Floats, flaring: Mask) -> Ints:
    """By the Euclidean distance between the two classes' mean series, in standard deviations."""
    means = [it.mean(axis=0, dtype=np.float64) for it in (windows[flaring], windows[~flaring])]
    spread = windows.std(axis=(0, 2), dtype=np.float64)
    distance = np.linalg.norm(means[0] - means[1], axis=1) / np.where(spread > 0, spread, 1)
    return np.argsort(-distance, kind="stable")


RANKINGS: Mapping[str, Callable[[Floats, Mask], Ints]] = {
    "mutual information": by_information,
    "mRMR": by_mrmr,
    "Euclidean": by_distance,
}


def _binned(windows: Floats) -> Ints:
    """Shaped (channels, samples). Bins hold equal numbers, so a channel's scale does not matter."""
    return (rankdata(windows.mean(axis=2).T, "min", axis=1) - 1) * _BINS // len(windows)


def _relevance(binned: Ints, target: Ints | Mask) -> Floats:
    return np.array([mutual_info_score(channel, target) for channel in binned])
