"""What a forecast model is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from flared.domain.forecasts import ModelCard, Prediction
from flared.domain.targets import Targets
from flared.plugin.limits import Limits
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.snapshot.snapshot import Snapshot


@dataclass(frozen=True)
class ModelContext:
    """What a model's factory is called with.

    Attributes:
        options: Its keys under ``models.<name>``.
        cache: In the daemon, a folder that it may create, for work that can be done again.
        limits: For a built-in model, those of any worker that it starts.
    """

    registry: Registry
    runtime: Runtime
    options: Mapping[str, Any] = field(default_factory=dict)
    cache: Path | None = None
    limits: Limits | None = None


class Model(Protocol):
    @property
    def card(self) -> ModelCard: ...

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        """Answer for every issue time and region in the snapshot, or for as many as it can."""
