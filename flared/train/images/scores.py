"""Scores on a set of images, beside the baseline that any image model has to beat."""

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.magnetograms import Frame
from flared.train.images.sets import PATCH_VIEW, ImageSet
from flared.verify.scores import BLOCK, Resampling

_STRONG_GAUSS = 100
_CORE = slice(12, 52)


def strong_flux(frame: Frame) -> float:
    """The baseline: the summed unsigned field above 100 G, in the central 12° of a frame."""
    values = frame.segments.get("magnetogram", frame.segments.get("Br"))
    assert values is not None
    field = np.abs(PATCH_VIEW.picture(values, frame.pixel_size)[_CORE, _CORE])
    return float(field[field > _STRONG_GAUSS].sum())


def by_region(images: ImageSet) -> Resampling:
    """For ``all_scores``: a region's frames are near copies, so whole regions are drawn."""
    return Resampling.of(images.samples["region"].to_numpy() * BLOCK)


def flaring_regions(images: ImageSet, outcome: Floats) -> int:
    """How many independent events lie behind the positive samples."""
    return images.samples["region"][outcome > 0].nunique()
