"""What the parts of a recipe are. Their factories take the recipe's options as keywords."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from numpy.typing import NDArray

from flared.domain.arrays import Floats, Mask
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


class Estimator(Protocol):
    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        """A serialised ONNX graph that scores each sample: the higher, the likelier a flare."""
