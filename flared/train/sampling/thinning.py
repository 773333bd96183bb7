"""Samplers that only leave samples out."""

import numpy as np
from pydantic import Field

from flared.config.fields import ClassName, written
from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.plugin.steps import Sampled


class DropMinor(Options):
    """Leaves out the near misses: samples with a flare that was too weak to count."""

    weakest: ClassName = written("B1")

    def sample(self, windows: Floats, labels: Mask, peak_flux: Floats, seed: int) -> Sampled:
        return Sampled(np.flatnonzero(labels | ~(peak_flux >= self.weakest.flux)))


class Undersample(Options):
    """Equal numbers of flaring and quiet samples, at most ``limit`` of each."""

    limit: int | None = Field(None, ge=2)

    def sample(self, windows: Floats, labels: Mask, peak_flux: Floats, seed: int) -> Sampled:
        sides = np.flatnonzero(~labels), np.flatnonzero(labels)
        size = min(self.limit or len(labels), *map(len, sides))
        random = np.random.default_rng(seed)
        kept = [random.choice(side, size, replace=False) for side in sides]
        return Sampled(np.sort(np.concatenate(kept)))
