"""The daemon's own back-fill: what it missed while down, and the past that forecasts look at."""

import logging
import threading
import time
from collections.abc import Callable

from flared.config.settings import Settings
from flared.domain.errors import FlaredError
from flared.domain.tables import FLARES, FLUX, REGIONS, SWPC_FORECASTS
from flared.domain.times import DAY
from flared.snapshot.lookback import LOOKBACK
from flared.sources.archives.accounts import periods
from flared.sources.archives.backfill import days_between, fill
from flared.sources.archives.catalogue import Archive, chosen
from flared.sources.archives.science_flux import WHOLE_DAY_MINUTES
from flared.sources.pacing import Sleep
from flared.sources.swpc.flares import LIST_SPAN
from flared.store.state import State

log = logging.getLogger(__name__)

# The live SHARP feed reaches back as far as it needs to by itself.
_ARCHIVES = ("flares", "regions", "forecasts", "flux")
# How many times make a day whole. Flare lists are read even for days that were watched, for the
# region numbers that came late.
_WHOLE_DAY = {FLUX: WHOLE_DAY_MINUTES, REGIONS: 1, SWPC_FORECASTS: 1}
_FURTHEST_BACK = 365 * DAY


class CatchUp:
    """Works in a thread of its own, which neither the watchdog nor a shutdown waits for."""

    def __init__(
        self, state: State, on_flares: Callable[[], None], sleep: Sleep = time.sleep
    ) -> None:
        self._state = state
        self._on_flares = on_flares
        self._sleep = sleep
        self._thread: threading.Thread | None = None
        self._finished_at = 0.0

    @property
    def has_started(self) -> bool:
        return self._thread is not None

    @property
    def is_due(self) -> bool:
        """Whether it is a day since a pass reached every archive."""
        return not 0 <= self._state.clock() - self._finished_at < DAY

    def start(self, settings: Settings) -> None:
        if self.is_due and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(
                target=self._work, args=[settings], name="backfill", daemon=True
            )
            self._thread.start()

    def run(self, settings: Settings) -> None:
        """One pass, in the calling thread."""
        reached = True
        for archive in chosen(_ARCHIVES, settings.sources, self._state.clock):
            outcome = fill(self._state, archive, self._gaps(archive, settings), sleep=self._sleep)
            if outcome.failed:
                log.debug("back-fill of %s: %s", archive.name, next(iter(outcome.failed.values())))
            if outcome.completed:
                log.info("back-filled %s: %s", archive.name, periods(outcome.completed))
            if archive.table is FLARES and outcome.added["flares"]:
                self._on_flares()
            reached &= not outcome.untried
        if reached:
            self._finished_at = self._state.clock()

    def _work(self, settings: Settings) -> None:
        try:
            self.run(settings)
        except Exception as error:
            foreseen = isinstance(error, FlaredError | OSError)
            log.error("back-fill failed and will run again: %s", error, exc_info=not foreseen)
        finally:
            self._state.database.close()

    def _gaps(self, archive: Archive, settings: Settings) -> set[int]:
        """The days that it lacks and that the live feeds no longer reach."""
        now, table, backfills = int(self._state.clock()), archive.table, self._state.backfills
        watched = min(now - (backfills.watched_since() or now), _FURTHEST_BACK)
        age = max(min(watched, settings.retention.observations or watched), LOOKBACK.get(table, 0))
        # Not the day that retention is cutting into, which would be fetched again and again.
        days = days_between(now - age + DAY, now - LIST_SPAN)
        if table in _WHOLE_DAY:
            return set(days) - backfills.days_held(table, days.start, _WHOLE_DAY[table])
        return set(days)
