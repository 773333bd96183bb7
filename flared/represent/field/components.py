"""Tells the three components of a magnetogram apart, since no FITS keyword does."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from flared.represent.field.photosphere import Photosphere
from flared.represent.field.potential import potential_field
from flared.represent.field.quality import cosine

_CLEARLY_BETTER = 0.2


class Arrangement(NamedTuple):
    """Which of three images are Br, Bp and Bt, and the signs that Bp and Bt need."""

    order: tuple[int, ...]
    signs: tuple[int, int]


AS_GIVEN = Arrangement((0, 1, 2), (1, 1))


def likely_arrangement(given: Photosphere) -> Arrangement:
    """The one whose horizontal field is clearly nearest its potential field's, else as given."""
    bx, by, bz = given.b
    images = [bz, bx, -by]
    potentials = [potential_field(it, 1)[:2, 0] for it in images]
    matches = {
        Arrangement((r, p, t), (west, south)): cosine(
            np.stack([west * images[p], -south * images[t]]), potentials[r]
        )
        for r, p, t in permutations(range(3))
        for west in (1, -1)
        for south in (1, -1)
    }
    best = max(matches, key=matches.__getitem__)
    return best if matches[best] > max(matches[AS_GIVEN], 0) + _CLEARLY_BETTER else AS_GIVEN
