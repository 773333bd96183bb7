"""Which sequences are trained on, and which are tested."""

import numpy as np

from flared.domain.arrays import Ints

_TRAINING_SHARE = 0.67


def by_time(starts: Ints, length: int) -> list[tuple[Ints, Ints]]:
    """The last third is tested. No training sequence shares a reading with it, future or not."""
    cut = starts[int(len(starts) * _TRAINING_SHARE)]
    return [(starts[starts + length <= cut], starts[starts >= cut])]


def shuffled(starts: Ints, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """The paper's cross-validation. A test sequence's neighbours in time are trained on."""
    fold = np.random.default_rng(seed).permutation(len(starts)) % folds
    return [(starts[fold != it], starts[fold == it]) for it in range(min(folds, len(starts)))]
