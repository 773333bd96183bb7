"""What training works with."""

from dataclasses import dataclass

from flared.domain.progress import Progress, silent
from flared.plugin.models import ModelContext
from flared.store.observations import ObservationStore


@dataclass(frozen=True)
class Workshop:
    store: ObservationStore
    context: ModelContext
    progress: Progress = silent
