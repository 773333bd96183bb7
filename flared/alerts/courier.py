"""One sink's delivery: in order, at least once, and whatever the other sinks do."""

import logging
import threading
import time
from dataclasses import replace

from flared.alerts.routes import Route
from flared.domain.alerts import LIFETIMES, Alert
from flared.domain.errors import StoreError
from flared.domain.times import MINUTE
from flared.plugin.sinks import DeliveryError, RefusedError, RemindedSink, UnexplainedError
from flared.store.outbox import Pending
from flared.store.state import State

log = logging.getLogger(__name__)

REMIND_SECONDS = 30.0
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 2 * MINUTE
# A message that waited less than this is current, even if its episode has since moved on.
_PROMPT = 2 * MINUTE
# After failing this long without a reason, a message is tried in brief.
_STUCK = 15 * MINUTE


class Courier:
    def __init__(self, route: Route, state: State) -> None:
        self._route = route
        self._state = state
        self._woken = threading.Event()
        self._stopped = threading.Event()
        # Outcomes that a full disk kept from being stored: each message's refusal, or None.
        self._unsaved: dict[int, str | None] = {}
        self._last_error: str | None = None
        self.thread = threading.Thread(target=self._run, name=f"sink {route.name}", daemon=True)

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped.set()
        self._woken.set()

    def _run(self) -> None:
        pause = _FIRST_PAUSE
        reminder_due = 0.0
        while not self._stopped.is_set():
            self._woken.clear()
            try:
                if self._deliver_next():
                    pause, reminder_due = _FIRST_PAUSE, 0.0
                    continue
                if time.monotonic() >= reminder_due:
                    self._remind()
                    pause, reminder_due = _FIRST_PAUSE, time.monotonic() + REMIND_SECONDS
                self._woken.wait(reminder_due - time.monotonic())
            except Exception as error:
                self._record_failure(error)
                self._stopped.wait(pause)
                pause = min(pause * 2, _LONGEST_PAUSE)
        self._state.database.close()

    def _deliver_next(self) -> bool:
        self._save_outcomes()
        pending = self._state.outbox.next(self._route.name, after=max(self._unsaved, default=0))
        if pending is None:
            return False
        try:
            self._deliver(pending, RefusedError)
        except UnexplainedError:
            if self._state.clock() - pending.made_at < _STUCK:
                raise
            # Only another message can show whether the sink is down or refuses this one.
            self._route.call(self._route.sink.send, _abridged(self._marked(pending)))
            self._deliver(pending, RefusedError, UnexplainedError)
        self._recovered()
        return True

    def _deliver(self, pending: Pending, *refusals: type[DeliveryError]) -> None:
        route = self._route
        try:
            route.call(route.sink.send, self._marked(pending))
        except refusals as error:
            log.error("sink %s refused %s, now set aside: %s", route.name, pending.alert.id, error)
            self._unsaved[pending.number] = str(error)
        else:
            self._unsaved[pending.number] = None
        self._save_outcomes()

    def _remind(self) -> None:
        route = self._route
        if isinstance(route.sink, RemindedSink):
            route.call(route.sink.remind, list(filter(route.wants, self._standing())))
            if self._last_error:
                self._state.outbox.record_attempt(route.name, None)
                self._recovered()

    def _standing(self) -> list[Alert]:
        """The latest message of each episode, once for each of its levels in force."""
        now = self._state.clock()
        return [
            replace(it.latest, level=level)
            for it in self._state.alerts.open_episodes()
            # A restored backup holds open episodes that no rule has looked at since.
            if now - it.checked_at <= LIFETIMES[it.episode.kind]
            for level in it.episode.levels
        ]

    def _marked(self, pending: Pending) -> Alert:
        return replace(pending.alert, expired=self._has_expired(pending))

    def _has_expired(self, pending: Pending) -> bool:
        alert, waited = pending.alert, self._state.clock() - pending.made_at
        if waited <= _PROMPT:
            return False
        levels = [it.level for it in self._standing() if it.episode == alert.episode]
        if alert.state == "firing":
            return alert.level not in levels
        return waited > LIFETIMES[alert.kind] or (alert.state == "updated" and not levels)

    def _save_outcomes(self) -> None:
        try:
            for number, refusal in list(self._unsaved.items()):
                self._state.outbox.settle(self._route.name, number, refusal)
                del self._unsaved[number]
        except StoreError as error:
            log.warning("sink %s: a restart may repeat deliveries: %s", self._route.name, error)

    def _record_failure(self, error: Exception) -> None:
        expected = isinstance(error, DeliveryError | StoreError)
        if str(error) != self._last_error:
            log.warning("sink %s will retry: %s", self._route.name, error, exc_info=not expected)
        self._last_error = str(error)
        try:
            self._state.outbox.record_attempt(self._route.name, str(error))
        except StoreError as unsaved:
            log.debug("the failure was not counted: %s", unsaved)

    def _recovered(self) -> None:
        if self._last_error:
            log.info("sink %s works again", self._route.name)
        self._last_error = None


def _abridged(alert: Alert) -> Alert:
    """Short, and without a model's words or anything else that a filter might object to."""
    news = f"{alert.level} {alert.kind} alert for {alert.subject}: {alert.state}."
    text = f"{news} The command `flared alerts` shows the full message."
    return replace(alert, id=f"{alert.id}-abridged", text=text, evidence={})
