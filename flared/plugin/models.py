"""What a forecast model is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from flared.domain.forecasts import ModelCard, Prediction
from flared.domain.targets import Targets
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.snapshot.snapshot import Snapshot


@dataclass(frozen=True)
class ModelContext:
    """What a model's factory is called with. ``options`` are its keys under ``models.<name>``."""

    registry: Registry
    runtime: Runtime
    options: Mapping[str, Any] = field(default_factory=dict)


class Model(Protocol):
    @property
    def card(self) -> ModelCard: ...

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        """Answer for every issue time and region in the snapshot, or for as many as it can."""
