"""Running each source on its own, so that its failures cost only its own data."""

import logging
import threading
from dataclasses import dataclass, replace
from typing import Any

from flared.config.settings import Settings
from flared.domain.backoff import Backoff
from flared.domain.errors import FlaredError
from flared.domain.tables import Coverage, Records
from flared.plugin.registry import Registry
from flared.plugin.sources import Fault, Skipped, Source, SourceContext
from flared.sources.errors import retry_after
from flared.store.state import State

POLL_DEADLINE = 60

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FeedHealth:
    """How a feed is doing. The counters start at zero with the process.

    Attributes:
        newest: The time of its newest record, which is never in the future.
        stale_after: The age of ``newest``, in seconds, beyond which the feed is stale.
        last_success: When a fetch last delivered something or ended without a fault.
        error: What went wrong in the last fetch, even if the source worked around it.
        failures: Fetches in which something went wrong.
        stored: Rows that were new or revised.
        future: Rows refused because they were dated in the future.
        skipped: Rows that could not be read.
    """

    newest: int | None
    stale_after: int
    last_success: int | None = None
    error: str | None = None
    failures: int = 0
    stored: int = 0
    future: int = 0
    skipped: int = 0

    def is_stale(self, now: float) -> bool:
        return self.newest is None or now - self.newest > self.stale_after


class Poller:
    """Fetches one source into the store. Call ``poll`` every ``interval`` seconds."""

    def __init__(
        self, name: str, source: Source, state: State, deadline: float = POLL_DEADLINE
    ) -> None:
        self.name = name
        self.table = source.table
        self.interval = source.interval
        self._source = source
        self._state = state
        self._deadline = deadline
        self._backoff = Backoff(source.interval, state.clock)
        self._lock = threading.RLock()
        self._worker: threading.Thread | None = None
        self._has_news = False
        self._deliveries = 0
        self.health = FeedHealth(self._newest(), source.stale_after)

    def poll(self) -> bool:
        """Fetch, unless backing off, and say whether anything new was stored. Never raises.

        A fetch that outlasts the deadline goes on by itself. The next poll waits for that one
        and starts no other.
        """
        with self._lock:
            if not (self._worker and self._worker.is_alive()) and not self._backoff.waiting:
                self._worker = threading.Thread(target=self._work, name=self.name, daemon=True)
                self._worker.start()
            worker, deliveries = self._worker, self._deliveries
        if worker:
            worker.join(self._deadline)
        with self._lock:
            if worker and worker.is_alive() and self._deliveries == deliveries:
                self._report(f"nothing has arrived for {self._deadline:g}s")
            has_news, self._has_news = self._has_news, False
        return has_news

    def _work(self) -> None:
        faults: list[str] = []
        try:
            for delivery in self._source.fetch():
                if isinstance(delivery, Fault):
                    faults.append(delivery.message)
                else:
                    self._take(delivery)
            self._update(newest=self._newest())
            self._backoff.succeeded()
        except Exception as error:
            log.debug("%s raised", self.name, exc_info=True)
            faults.insert(0, _described(error))
            self._backoff.failed(retry_after(error))
        finally:
            self._state.database.close()
        self._report(faults[0] if faults else None)

    def _take(self, delivery: Records | Coverage | Skipped) -> None:
        match delivery:
            case Skipped():
                self._count(skipped=delivery.count)
                return
            case Records():
                receipt = self._state.observations.receive(delivery)
                self._count(stored=receipt.stored, future=receipt.future)
                is_new = receipt.stored > 0
            case Coverage():
                self._state.observations.receive_coverage(delivery)
                is_new = self._newest() != self.health.newest
            case _:
                raise TypeError(f"a source yields Records or Coverage, not {type(delivery)}")
        newest = self._newest()
        with self._lock:
            self._has_news |= is_new
            self._deliveries += 1
            self._update(newest=newest, last_success=int(self._state.clock()))

    def _report(self, error: str | None) -> None:
        with self._lock:
            if error is None:
                if self.health.error is not None:
                    log.info("%s has recovered", self.name)
                self._update(error=None, last_success=int(self._state.clock()))
            else:
                if self.health.error is None:
                    log.warning("%s: %s", self.name, error)
                self._update(error=error, failures=self.health.failures + 1)

    def _newest(self) -> int | None:
        newest = self._source.newest()
        return None if newest is None else min(int(newest), int(self._state.clock()))

    def _count(self, **more: int) -> None:
        with self._lock:
            self._update(**{it: getattr(self.health, it) + count for it, count in more.items()})

    def _update(self, **changes: Any) -> None:
        with self._lock:
            self.health = replace(self.health, **changes)


def pollers(
    settings: Settings, registry: Registry, state: State, names: list[str] | None = None
) -> list[Poller]:
    """A poller for each source, or each named. One that cannot be set up is logged and left out."""
    context = SourceContext(settings.sources, state.observations, state.clock)
    ready = []
    for name in registry.names("sources") if names is None else names:
        try:
            ready.append(Poller(name, registry.factory("sources", name)(context), state))
        except Exception as error:
            log.error("%s cannot be set up and will not be polled: %s", name, _described(error))
    return ready


def _described(error: Exception) -> str:
    return str(error) if isinstance(error, FlaredError) else f"{type(error).__name__}: {error}"
