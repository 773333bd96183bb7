"""A state folder, opened."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from flared.domain.errors import StoreError
from flared.domain.times import Clock
from flared.store.database import Database
from flared.store.forecasts import ForecastStore
from flared.store.observations import ObservationStore


class State:
    """The stores of one state folder, and the clock that stamps their records."""

    def __init__(self, folder: Path, clock: Clock = time.time) -> None:
        self.folder = folder
        self.clock = clock
        self.database = Database(folder)
        self.observations = ObservationStore(self.database, clock)
        self.forecasts = ForecastStore(self.database)

    @contextmanager
    def daemon_lock(self) -> Iterator[None]:
        """Held by the one daemon that may run here. The system frees it if the daemon is killed."""
        try:
            held = FileLock(self.folder / "daemon.lock").acquire(blocking=False)
        except Timeout:
            raise StoreError(
                f"another flared daemon is already running on {self.folder}. "
                "Stop it, or give this one its own state_dir."
            ) from None
        with held:
            yield
