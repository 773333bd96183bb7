"""The daemon's work: fetch, forecast and alert."""

import logging
import threading
from functools import partial

from flared.alerts.alerter import Alerter
from flared.config.settings import RetentionSettings, Settings
from flared.domain.tables import FLUX
from flared.domain.times import HOUR
from flared.forecast.cycle import Forecaster
from flared.plugin.registry import Registry
from flared.service.schedule import Job
from flared.service.verifier import Verifier
from flared.service.wording import NO_FEED_ADVICE, headline
from flared.sources.polling import Poller, pollers
from flared.store.retention import prune
from flared.store.state import State

log = logging.getLogger(__name__)

_FIRST_POLLS_SECONDS = 5


class Station:
    """The parts that one configuration makes, and the jobs that keep them going."""

    def __init__(
        self, settings: Settings, registry: Registry, state: State, *, simulated: bool = False
    ) -> None:
        self.settings = settings
        self.state = state
        self.simulated = simulated
        self.alerter = Alerter(settings, registry, state, simulated=simulated)
        self.forecaster = Forecaster(settings, registry, state)
        self.provider = self.forecaster.runtime.provider
        self.pollers = pollers(settings, registry, state)
        self.verifier = Verifier(state, self.forecaster.official_card)
        self._feeds = threading.Condition()
        self._unpolled = {it.name for it in self.pollers}
        self._missed_by_forecast: set[str] = set()
        self._outdated = False
        self._issued_at: int | None = None

    def jobs(self) -> list[Job]:
        jobs = [Job(it.name, it.interval, partial(self.poll, it)) for it in self.pollers]
        jobs.append(Job("forecast", self.settings.forecast.every, self.forecast, self.is_outdated))
        jobs.append(Job("verify", HOUR, self.verifier.run, self.verifier.is_behind))
        if self.settings.retention != RetentionSettings():
            jobs.append(Job("retention", HOUR, self.prune))
        return jobs

    def poll(self, poller: Poller) -> None:
        poller.poll()
        with self._feeds:
            self._unpolled.discard(poller.name)
            if poller.name in self._missed_by_forecast and not self._is_stale(poller):
                self._outdated = True
            self._feeds.notify_all()
        if poller.table is FLUX:
            self.alerter.on_flux()

    def forecast(self) -> None:
        is_first = self._issued_at is None
        with self._feeds:
            if is_first:
                self._feeds.wait_for(lambda: not self._unpolled, _FIRST_POLLS_SECONDS)
            stale = [it.name for it in self.pollers if self._is_stale(it)]
            self._missed_by_forecast, self._outdated = {*stale, *self._unpolled}, False
        cycle = self.forecaster.issue_official()
        self._issued_at = cycle.issued_at
        log.info("%s%s", headline(cycle.official), f"; stale: {', '.join(stale)}" if stale else "")
        if is_first and not any(it.health.last_success for it in self.pollers):
            log.warning(NO_FEED_ADVICE)
        try:
            self.alerter.on_forecast(cycle.official, cycle.card)
        finally:
            self.forecaster.issue_shadows(cycle)

    def is_outdated(self) -> bool:
        """Whether a feed that the last forecast had to do without has delivered since."""
        # An issue time is a whole second, and holds one forecast.
        return self._outdated and int(self.state.clock()) != self._issued_at

    def prune(self) -> None:
        if deleted := prune(self.state, self.settings.retention):
            log.info("deleted %d records that had outlived their retention", deleted)

    def _is_stale(self, poller: Poller) -> bool:
        return poller.health.is_stale(self.state.clock())
