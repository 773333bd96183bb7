"""The live cycle: the official forecast first, then the models in its shadow."""

import logging
from dataclasses import dataclass

from flared.config.settings import Settings
from flared.domain.forecasts import Forecasts, ModelCard
from flared.domain.targets import ALERT_TARGETS, SWPC_ISSUE_HOUR, SWPC_TARGETS
from flared.domain.times import DAY, HOUR
from flared.forecast.issuing import issue
from flared.forecast.lineup import enabled_models, load_model
from flared.plugin.models import Model
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.snapshot.snapshot import Snapshot
from flared.store.state import State

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cycle:
    """The official forecast of one cycle.

    It always answers the alert levels for the next day, whichever targets are published.
    """

    issued_at: int
    official: Forecasts
    card: ModelCard
    snapshot: Snapshot


class Forecaster:
    """Issues and stores forecasts. ``errors`` holds each model's last failure, or None."""

    def __init__(self, settings: Settings, registry: Registry, state: State) -> None:
        self.runtime = Runtime(settings.device)
        self.official = settings.forecast.official
        self.errors: dict[str, str | None] = dict.fromkeys(enabled_models(settings, registry))
        self._settings = settings
        self._registry = registry
        self._state = state
        self._models: dict[str, Model] = {}
        self._model(self.official)

    def official_card(self) -> ModelCard:
        return self._model(self.official).card

    def issue_official(self) -> Cycle:
        issued_at = self._state.observations.seal()
        snapshot = Snapshot(self._state.observations.history(issued_at, issued_at), [issued_at])
        forecasts = self._issue(self.official, snapshot)
        return Cycle(issued_at, forecasts, self._model(self.official).card, snapshot)

    def issue_shadows(self, cycle: Cycle) -> None:
        """Run the other models on the same snapshot. One that fails loses only its own output."""
        for name in self.errors:
            if name != self.official:
                try:
                    self._issue(name, cycle.snapshot)
                except Exception:
                    log.exception("model %s failed", name)
        self._issue_daily(cycle.issued_at)

    def _issue_daily(self, now: int) -> None:
        """From 22:00 until midnight, each model's forecast for SWPC's days, as of 22:00."""
        issued_at = now // DAY * DAY + SWPC_ISSUE_HOUR * HOUR
        done = {it.model for it in self._state.forecasts.latest(issued_at, issued_at, "daily")}
        if now < issued_at or not (owed := [it for it in self.errors if it not in done]):
            return
        snapshot = Snapshot(self._state.observations.history(issued_at, issued_at), [issued_at])
        for name in owed:
            try:
                forecasts = issue(name, self._model(name), snapshot, SWPC_TARGETS)
                self._state.forecasts.save(issued_at, forecasts, "daily")
            except Exception:
                log.exception("model %s failed to issue its daily forecast", name)

    def _issue(self, name: str, snapshot: Snapshot) -> Forecasts:
        published = self._settings.forecast.targets
        try:
            forecasts = issue(name, self._model(name), snapshot, published | ALERT_TARGETS)
        except Exception as error:
            self.errors[name] = str(error)
            raise
        self.errors[name] = None
        self._state.forecasts.save(int(snapshot.issue_times[0]), forecasts.select(published))
        return forecasts

    def _model(self, name: str) -> Model:
        if name not in self._models:
            self._models[name] = load_model(name, self._settings, self._registry, self.runtime)
        return self._models[name]
