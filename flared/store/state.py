"""A state folder, opened."""

import time
from pathlib import Path

from flared.domain.times import Clock
from flared.store.alerts import AlertStore
from flared.store.backfills import BackfillStore
from flared.store.database import Database
from flared.store.folder import hand_over
from flared.store.forecasts import ForecastStore
from flared.store.images import ImageStore
from flared.store.observations import ObservationStore
from flared.store.outbox import Outbox
from flared.store.verification import VerificationStore


class State:
    """The stores of one state folder, and the clock that stamps their records."""

    def __init__(self, folder: Path, clock: Clock = time.time) -> None:
        self.folder = folder
        self.clock = clock
        self.database = Database(folder)
        hand_over(folder)
        self.images = ImageStore(folder / "images")
        self.observations = ObservationStore(self.database, clock, self.images.folder)
        self.backfills = BackfillStore(self.database)
        self.forecasts = ForecastStore(self.database)
        self.alerts = AlertStore(self.database, clock)
        self.outbox = Outbox(self.database)
        self.verification = VerificationStore(self.database)
