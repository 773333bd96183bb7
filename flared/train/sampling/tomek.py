"""Tomek links: flaring and quiet samples that are each other's nearest neighbour."""

from typing import Literal

import numpy as np

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.plugin.steps import Sampled
from flared.represent.chunks import without_gaps
from flared.train.research import research_extra

with research_extra():
    from imblearn.under_sampling import TomekLinks


class Tomek(Options):
    """Leaves out the quiet end of each link, or both. Windows with gaps are in no link."""

    drop: Literal["quiet", "both"] = "quiet"

    def sample(self, windows: Floats, labels: Mask, peak_flux: Floats, seed: int) -> Sampled:
        kept = ~without_gaps(windows)
        whole = np.flatnonzero(~kept)
        if len(np.unique(labels[whole])) < 2:
            return Sampled(np.arange(len(windows)))
        links = TomekLinks(sampling_strategy=[0] if self.drop == "quiet" else [0, 1])
        links.fit_resample(windows[whole].reshape(len(whole), -1), labels[whole].astype(int))
        kept[whole[links.sample_indices_]] = True
        return Sampled(np.flatnonzero(kept))
