"""What the parts of a recipe are. Their factories take the recipe's options as keywords."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from flared.domain.arrays import Floats, Ints, Mask
from flared.plugin.runtime import Runtime

Arrays = Mapping[str, NDArray[Any]]
Transform = Callable[[Floats], Floats]


class Step(ABC):
    """A preprocessing step or a representation.

    Windows are shaped (samples, channels, time), oldest first, with NaN for gaps. What a step makes
    of one sample must not depend on the others in its batch.
    """

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        """Learn from training samples. The arrays are saved in the model folder."""
        return {}

    @abstractmethod
    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        """The function that transforms a batch of samples, each of the given shape."""


@dataclass(frozen=True)
class Sampled:
    """The rows to train on, in order, and any made-up windows, all of which count as flaring."""

    rows: Ints
    synthetic: Floats | None = None


class Sampler(Protocol):
    """Chooses what an estimator is fitted on. It has no part in calibration or in serving."""

    def sample(self, windows: Floats, labels: Mask, peak_flux: Floats, seed: int) -> Sampled:
        """``windows`` are preprocessed. ``peak_flux`` is that of each sample's strongest flare in
        the forecast window, in W/m²: 0 if it had none, and NaN if it is unknown."""


class Estimator(Protocol):
    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        """A serialised ONNX graph that scores each sample: the higher, the likelier a flare."""
