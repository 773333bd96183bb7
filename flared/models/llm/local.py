"""The base model and its adapter in a worker, which keeps them and its cache between cycles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flared.config.settings import Device
from flared.domain.errors import ConfigError, ModelError
from flared.models.llm.manifest import Base, Lora
from flared.models.llm.samples import Sample
from flared.plugin.errors import PluginError
from flared.plugin.limits import Limits
from flared.plugin.worker import Worker

if TYPE_CHECKING:
    from flared.models.llm.network import Network


def require_extra() -> None:
    libraries = "torch", "torchvision", "transformers", "peft"
    if missing := [it for it in libraries if not find_spec(it)]:
        raise ConfigError(
            f"running a language model here needs {', '.join(missing)}; install flared's llm "
            "extra: pip install 'flared[llm]'"
        )


@dataclass(frozen=True)
class Blueprint:
    """Builds the network, in the process that calls it."""

    base: Base
    answers: tuple[str, str]
    adapter: tuple[Lora, bytes] | None
    device: Device
    remembered: int

    def __call__(self) -> "Network":
        from flared.models.llm.network import Network

        network = Network(self.base, self.answers, self.device, self.remembered)
        if self.adapter:
            network.adapt(*self.adapter)
        return network


class Local:
    def __init__(self, blueprint: Blueprint, limits: Limits) -> None:
        self._worker = Worker(blueprint, str(Path(__file__).with_name("network.py")), limits)

    def log_odds(self, samples: Sequence[Sample]) -> list[float]:
        found: list[float] = self._call("next_log_odds", samples)
        if not all(map(math.isfinite, found)):
            raise ModelError("the language model gave no finite log-probabilities")
        return found

    def write(self, sample: Sample) -> str:
        return self._call("write", sample)

    def close(self) -> None:
        self._worker.close()

    def _call(self, method: str, argument: object) -> Any:
        require_extra()
        try:
            return self._worker.call(method, argument)
        except PluginError as error:
            raise ModelError(f"the language model's worker: {error}") from None
