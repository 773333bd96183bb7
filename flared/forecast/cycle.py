"""The live cycle: the official forecast first, then the models in its shadow."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from flared.config.settings import BUILT_IN_OFFICIAL, Settings
from flared.domain.errors import FlaredError, ModelError
from flared.domain.forecasts import Forecasts, Issued, ModelCard
from flared.domain.targets import ALERT_TARGETS, SWPC_ISSUE_HOUR, SWPC_TARGETS
from flared.domain.times import DAY, HOUR
from flared.forecast.lane import Lane
from flared.forecast.roster import Roster
from flared.forecast.runners import UncalibratedError
from flared.forecast.stand_in import marked
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.snapshot.snapshot import Snapshot
from flared.store.forecasts import Schedule
from flared.store.state import State

log = logging.getLogger(__name__)

_LEAST_PATIENCE = 2
_HANDOVER_SECONDS = 0.25
# Shadow models take turns, so that their workers do not all hold memory at once.
_TURN_SECONDS = 5


@dataclass(frozen=True)
class Cycle:
    """The official forecast of one cycle, which is the built-in model's if the chosen one failed.

    It is asked for the alert levels in the next day, whichever targets are published.
    ``stand_in`` is the built-in model's forecast, for whatever a chosen model has declined.
    """

    issued_at: int
    official: Forecasts
    card: ModelCard
    snapshot: Snapshot
    stand_in: Issued | None = None


class Forecaster:
    """Issues and stores forecasts. It refuses an official model that is not calibrated."""

    def __init__(self, settings: Settings, registry: Registry, state: State) -> None:
        self.runtime = Runtime(settings.device)
        self.official = settings.forecast.official
        self._forecast = settings.forecast
        self._targets = settings.forecast.targets | ALERT_TARGETS
        self._state = state
        self._roster = Roster(settings, registry, self.runtime, state.clock)
        self._latest: Cycle | None = None
        self._dispatcher: threading.Thread | None = None
        self._official_card = self._first_card()

    @property
    def errors(self) -> dict[str, str | None]:
        """For each model, why it gives no forecast, or None."""
        return self._roster.errors()

    @property
    def cards(self) -> dict[str, ModelCard]:
        """Of the models that have run."""
        return {it.name: it.card for it in self._roster.lanes() if it.card}

    def hasten(self) -> None:
        """Have the models with slower schedules take the next cycle."""
        for lane in self._roster.lanes():
            lane.answered_at = None

    def official_card(self) -> ModelCard:
        """Of the model that last gave the official forecast."""
        return self._official_card

    def issue_official(self) -> Cycle:
        issued_at = self._state.observations.seal()
        snapshot = self._snapshot(issued_at)
        own = None if self.official == BUILT_IN_OFFICIAL else self._ask_chosen(snapshot)
        lane = self._roster.lane(BUILT_IN_OFFICIAL)
        if spare := lane.issue(snapshot, self._targets):
            stored = spare.forecasts
            if self.official != BUILT_IN_OFFICIAL:
                stored = marked(stored, own.forecasts if own else None, self.official)
            self._save(snapshot, stored)
        if not (first := own or spare):
            raise ModelError(f"model {lane.name} failed: {lane.error}")
        self._official_card = first.card
        return Cycle(issued_at, first.forecasts, first.card, snapshot, own and spare)

    def start_shadows(self, cycle: Cycle) -> None:
        """Run the other models on the same snapshot, in the background.

        One that fails loses only its own output, and one that is still busy skips the cycle.
        """
        self._latest = cycle
        self._dispatcher = threading.Thread(target=self._dispatch, args=(cycle,), daemon=True)
        self._dispatcher.start()

    def wait_for_shadows(self, timeout: float | None = None) -> list[str]:
        """Returns the models that had not finished in time."""
        began = time.monotonic()

        def left() -> float | None:
            return None if timeout is None else began + timeout - time.monotonic()

        if self._dispatcher:
            self._dispatcher.join(left())
        return [it.name for it in self._roster.lanes() if not it.wait(left())]

    def issue_shadows(self, cycle: Cycle, timeout: float | None = None) -> list[str]:
        self.start_shadows(cycle)
        return self.wait_for_shadows(timeout)

    def close(self) -> None:
        self._roster.close()

    def _first_card(self) -> ModelCard:
        if self.official != BUILT_IN_OFFICIAL:
            lane = self._roster.await_lane(self.official)
            try:
                return lane.runner.card()
            except UncalibratedError:
                self.close()
                raise
            except FlaredError as error:
                lane.note(error)
                log.error("%s stands in for %s until that works", BUILT_IN_OFFICIAL, self.official)
        return self._roster.lane(BUILT_IN_OFFICIAL).runner.card()

    def _ask_chosen(self, snapshot: Snapshot) -> Issued | None:
        """An answer that comes after half the interval is still stored, but is not waited for."""
        lane, answers = self._roster.lane(self.official), []
        work = partial(self._in_thread, lambda: answers.append(self._issue(lane, snapshot)))
        patience = max(self._forecast.every / 2, _LEAST_PATIENCE)
        # The last cycle may just be leaving the lane.
        lane.wait(_HANDOVER_SECONDS)
        if not (lane.start(work, snapshot) and lane.wait(patience)):
            lane.note(ModelError(f"it is too slow for the cycle, so {BUILT_IN_OFFICIAL} stands in"))
        return next(iter(answers), None)

    def _dispatch(self, cycle: Cycle) -> None:
        daily = cache(self._snapshot)
        for lane in self._roster.as_they_are_ready():
            if cycle is not self._latest:
                return
            work = partial(self._in_thread, partial(self._follow, lane, cycle, daily))
            if lane.start(work, cycle):
                lane.wait(min(_TURN_SECONDS, self._forecast.every / 4))

    def _follow(self, lane: Lane, cycle: Cycle, snapshot_at: Callable[[int], Snapshot]) -> None:
        """A model's share of a cycle. From 22:00, it owes a forecast as of then for SWPC's days."""
        is_shadow = lane.name not in (self.official, BUILT_IN_OFFICIAL)
        if is_shadow and lane.is_due(cycle.issued_at, self._forecast.every):
            self._issue(lane, cycle.snapshot)
        due = cycle.issued_at // DAY * DAY + SWPC_ISSUE_HOUR * HOUR
        if due <= cycle.issued_at and not any(
            self._state.forecasts.between(due, due, "daily", lane.name)
        ):
            self._issue(lane, snapshot_at(due), "daily")
        lane.runner.rest()

    def _issue(self, lane: Lane, snapshot: Snapshot, schedule: Schedule = "cycle") -> Issued | None:
        targets = self._targets if schedule == "cycle" else SWPC_TARGETS
        if issued := lane.issue(snapshot, targets, schedule):
            self._save(snapshot, issued.forecasts, schedule)
        return issued

    def _save(self, snapshot: Snapshot, forecasts: Forecasts, schedule: Schedule = "cycle") -> None:
        published = forecasts.select(self._forecast.targets) if schedule == "cycle" else forecasts
        self._state.forecasts.save(int(snapshot.issue_times[0]), published, schedule)

    def _snapshot(self, issued_at: int) -> Snapshot:
        return Snapshot(self._state.observations.history(issued_at, issued_at), [issued_at])

    def _in_thread(self, work: Callable[[], object]) -> None:
        try:
            work()
        except FlaredError as error:
            log.error("a forecast could not be stored: %s", error)
        finally:
            self._state.database.close()
