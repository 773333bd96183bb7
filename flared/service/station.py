"""The daemon's work: fetch, forecast and alert."""

import logging
import threading
from functools import partial

from flared.alerts.alerter import Alerter
from flared.config.settings import RetentionSettings, Settings
from flared.domain.errors import ConfigError
from flared.domain.forecasts import Forecasts
from flared.domain.tables import FLUX, SHARP
from flared.domain.times import DAY, HOUR
from flared.forecast.cycle import Cycle, Forecaster
from flared.plugin.registry import Registry
from flared.service.arrivals import Arrivals, Inputs
from flared.service.catching_up import CatchUp
from flared.service.current import current_forecasts
from flared.service.imagery import Imagery, Needs
from flared.service.memory import release_free_memory
from flared.service.schedule import Job
from flared.service.verifier import Verifier
from flared.service.wording import NO_FEED_ADVICE, headline
from flared.sources.polling import FeedHealth, Poller, pollers
from flared.store.integrity import refuse_damage
from flared.store.retention import prune
from flared.store.state import State

log = logging.getLogger(__name__)


class Station:
    """The parts that one configuration makes, and the jobs that keep them going."""

    def __init__(
        self, settings: Settings, registry: Registry, state: State, *, simulated: bool = False
    ) -> None:
        self.settings = settings
        self.registry = registry
        self.state = state
        self.simulated = simulated
        self.alerter = Alerter(settings, registry, state, simulated=simulated)
        self.forecaster = Forecaster(settings, registry, state)
        self.provider = self.forecaster.runtime.provider
        self.drop_in_pollers: list[Poller] = []
        self.verifier = Verifier(state, lambda: self.forecaster.official_card())
        self._own_pollers = pollers(settings, registry, state, registry.added("sources"))
        self._imagery = Imagery(settings.sources.jsoc, state)
        self._cycle = threading.Lock()
        self._arrivals = Arrivals(self.pollers, state.clock)
        self._catch_up = CatchUp(state, self._call_for_a_cycle)
        self._issued_at: int | None = None

    @property
    def pollers(self) -> list[Poller]:
        return self._own_pollers + self.drop_in_pollers

    @property
    def feeds(self) -> dict[str, FeedHealth]:
        return {it.name: it.health for it in self.pollers} | self._imagery.health.feeds

    def reconfigure(self, settings: Settings) -> None:
        """Take up all of the new settings, or raise and keep the old. What is unchanged runs on."""
        old, registry, state = self.settings, self.registry, self.state
        alerter = Alerter(settings, registry, state, simulated=self.simulated)
        forecaster = self.forecaster
        if (settings.forecast, settings.models) != (old.forecast, old.models):
            forecaster, official = Forecaster(settings, registry, state), settings.forecast.official
            if official != old.forecast.official and (error := forecaster.errors[official]):
                forecaster.close()
                raise ConfigError(f"forecast.official: {official!r}: {error}")
        if settings.sources != old.sources:
            self._own_pollers = pollers(settings, registry, state, registry.added("sources"))
            self._imagery = Imagery(settings.sources.jsoc, state)
        with self._cycle:
            self.alerter.stop()
            if forecaster is not self.forecaster:
                self.forecaster.close()
                self._call_for_a_cycle()
            self.settings, self.alerter, self.forecaster = settings, alerter, forecaster
            alerter.start()

    def stop(self) -> None:
        self.alerter.stop()
        self.forecaster.close()

    def current_forecasts(self) -> list[Forecasts]:
        """Of the models that run now."""
        running = self.forecaster.errors
        found = current_forecasts(self.state, self.settings.forecast, self.forecaster.cards)
        return [it for it in found if it.model in running]

    def jobs(self) -> list[Job]:
        jobs = [Job(it.name, it.interval, partial(self.poll, it)) for it in self.pollers]
        cycle = partial(self.forecast, wait_for_shadows=False)
        jobs.append(Job("forecast", self.settings.forecast.every, cycle, self.is_outdated))
        every = self.settings.sources.jsoc.poll
        jobs.append(Job("images", every, self.fetch_images, self._wants_images))
        jobs.append(Job("verify", HOUR, self.verifier.run, self.verifier.is_behind))
        jobs.append(Job("integrity", DAY, partial(refuse_damage, self.state.database)))
        if self.settings.sources.archives.catch_up:
            jobs.append(Job("backfill", HOUR, self.catch_up, self._wants_to_catch_up))
        if self.settings.retention != RetentionSettings():
            jobs.append(Job("retention", HOUR, self.prune))
        return jobs

    def poll(self, poller: Poller) -> None:
        if poller.poll() and poller.table is SHARP:
            self._imagery.is_behind = True
        self._arrivals.note_poll(poller)
        if poller.table is FLUX:
            self.alerter.on_flux()

    def forecast(self, *, wait_for_shadows: bool = True) -> None:
        release_free_memory()
        with self._cycle:
            inputs = self._arrivals.take(self.pollers)
            cycle = self._issue_official(inputs)
            try:
                if not inputs.are_arriving:
                    self.alerter.on_forecast(cycle.official, cycle.card, cycle.stand_in)
            finally:
                self.forecaster.start_shadows(cycle)
        if wait_for_shadows:
            self.forecaster.wait_for_shadows()

    def is_outdated(self) -> bool:
        """Whether a feed or images that the last forecast had to do without have come since."""
        # An issue time is a whole second, and holds one forecast.
        now, images_at = int(self.state.clock()), self._imagery.first_whole_at
        has_images = self._issued_at is not None and self._issued_at < images_at <= now
        return (self._arrivals.call_for_a_cycle or has_images) and now != self._issued_at

    def fetch_images(self) -> None:
        self._imagery.fetch(Needs.of(self.forecaster.cards.values()))

    def _wants_images(self) -> bool:
        return self._imagery.is_wanted(Needs.of(self.forecaster.cards.values()))

    def catch_up(self) -> None:
        if self._issued_at is not None:
            self._catch_up.start(self.settings)

    def _wants_to_catch_up(self) -> bool:
        return self._issued_at is not None and not self._catch_up.has_started

    def _call_for_a_cycle(self) -> None:
        self._arrivals.call_for_a_cycle = True

    def prune(self) -> None:
        if deleted := prune(self.state, self.settings.retention):
            log.info("deleted %d records that had outlived their retention", deleted)

    def _issue_official(self, inputs: Inputs) -> Cycle:
        is_first, cycle = self._issued_at is None, self.forecaster.issue_official()
        self._issued_at = cycle.issued_at
        stale = f"; stale: {', '.join(inputs.stale)}" * bool(inputs.stale)
        waiting = "; warnings wait for the feeds" * inputs.are_arriving
        log.info("%s%s%s", headline(cycle.official), stale, waiting)
        if (
            is_first
            and not self.simulated
            and not any(it.health.last_success for it in self.pollers)
        ):
            log.warning(NO_FEED_ADVICE)
        return cycle
