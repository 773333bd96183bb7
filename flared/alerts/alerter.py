"""The shell around the rules: it feeds them from the store, and hands their messages to sinks."""

import logging
import time
from collections.abc import Iterable
from dataclasses import replace

from flared.alerts.courier import Courier
from flared.alerts.flux_watch import look_for_flares
from flared.alerts.promotion import to_judge
from flared.alerts.routes import build_routes
from flared.alerts.warnings import step
from flared.config.settings import Settings
from flared.domain.alerts import KINDS, LEVELS, Alert, Episode, Kind, WarningEpisode
from flared.domain.errors import StoreError
from flared.domain.forecasts import Forecasts, Issued, ModelCard
from flared.domain.targets import FlareClass
from flared.plugin.registry import Registry
from flared.store.outbox import SinkHealth
from flared.store.state import State

log = logging.getLogger(__name__)

_STOP_SECONDS = 1.0


class Alerter:
    """All of its state is in the store, so one may take over from another at any moment.

    Simulated alerts are marked, and go to the log alone.
    """

    def __init__(
        self, settings: Settings, registry: Registry, state: State, *, simulated: bool = False
    ) -> None:
        self._settings = settings.alerts
        self._state = state
        self._simulated = simulated
        self._routes = build_routes(() if simulated else settings.alerts.sinks, registry)
        self._couriers: list[Courier] = []

    def on_flux(self) -> None:
        """Call after every poll of the flux, whether or not it brought anything."""
        with self._state.database.writing():
            self._save(*look_for_flares(self._state))
        self._wake()

    def on_forecast(
        self, official: Forecasts, card: ModelCard, stand_in: Issued | None = None
    ) -> None:
        """Call after every cycle. ``stand_in`` decides the levels that ``official`` leaves open."""
        outlooks, policy = to_judge(Issued(official, card), stand_in, self._settings)
        if outlooks and self._state.observations.is_past(outlooks[0].issued_at):
            log.warning("the clock is behind the stored flux, so warnings stand; set the clock")
            return
        with self._state.database.writing():
            episodes = (it.episode for it in self._state.alerts.open_episodes())
            warnings = [it for it in episodes if isinstance(it, WarningEpisode)]
            still_open, alerts = step(warnings, outlooks, policy)
            closed = [replace(it, raised=()) for it in warnings]
            self._save({it.id: it for it in [*closed, *still_open]}.values(), alerts)
        self._wake()

    def start(self) -> None:
        """Begin delivering, with whatever is pending. A new sink first hears what stands."""
        try:
            self._greet_new_sinks()
        except StoreError as error:
            log.warning("a new sink will not hear of the alerts that stand: %s", error)
        for name in set(self._state.outbox.waiting_sinks()) - {it.name for it in self._routes}:
            log.warning("messages wait for sink %s, which is no longer configured", name)
        self._couriers = [Courier(route, self._state) for route in self._routes]
        for courier in self._couriers:
            courier.thread.start()

    def stop(self) -> None:
        """A delivery that is cut short stays pending."""
        couriers, self._couriers = self._couriers, []
        for courier in couriers:
            courier.stop()
        deadline = time.monotonic() + _STOP_SECONDS
        for courier in couriers:
            courier.thread.join(deadline - time.monotonic())

    def active(self) -> dict[tuple[Kind, FlareClass], int]:
        """For every kind and level, the number of open episodes at or above it."""
        episodes = [it.episode for it in self._state.alerts.open_episodes()]
        return {
            (kind, level): sum(it.kind == kind and max(it.levels) >= level for it in episodes)
            for kind in KINDS
            for level in LEVELS
        }

    def sink_health(self) -> list[SinkHealth]:
        return [self._state.outbox.health(route.name) for route in self._routes]

    def _greet_new_sinks(self) -> None:
        with self._state.database.writing():
            standing = self._state.alerts.firings_in_force()
            for route in self._routes:
                self._state.outbox.enrol(route.name, [it.id for it in standing if route.wants(it)])

    def _save(self, episodes: Iterable[Episode], alerts: Iterable[Alert]) -> None:
        self._state.alerts.save(
            episodes,
            (replace(alert, simulated=self._simulated) for alert in alerts),
            lambda alert: [route.name for route in self._routes if route.wants(alert)],
        )

    def _wake(self) -> None:
        for courier in self._couriers:
            courier.wake()
