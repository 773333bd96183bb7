"""What the steps that keep some of their features share."""

from abc import abstractmethod

import numpy as np

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform


class Selection(Options, Step):
    @abstractmethod
    def select(self, features: Floats, labels: Mask) -> Ints:
        """The columns to keep. Each has a range of 1, or none, and no gap."""

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        name = type(self).__name__
        if batch.ndim != 2:
            raise ModelError(f"{name} selects from vectors; put ss, vlt or vstat before it")
        whole = np.isfinite(batch).all(axis=1)
        batch, labels = batch[whole], labels[whole]
        if labels.all() or not labels.any():
            raise ModelError(f"{name} needs both flaring and quiet samples; use more data")
        batch /= np.maximum(np.ptp(batch, axis=0), np.finfo(np.float32).tiny)
        return {"selected": np.sort(self.select(batch, labels))}

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        return lambda batch: batch[:, learnt["selected"]]
