"""Which feeds a forecast had to do without, and whether more are about to come."""

import threading
from collections.abc import Iterable
from typing import NamedTuple

from flared.domain.times import Clock
from flared.sources.polling import Poller

_FIRST_POLLS_SECONDS = 5


class Inputs(NamedTuple):
    """The feeds as a cycle finds them.

    Attributes:
        are_arriving: They are only partly in, after a start or an outage. A warning stands for a
            day, so such a cycle moves none.
    """

    stale: list[str]
    are_arriving: bool


class Arrivals:
    """``call_for_a_cycle`` is true once the last forecast can be bettered."""

    def __init__(self, pollers: Iterable[Poller], clock: Clock) -> None:
        self.call_for_a_cycle = False
        self._clock = clock
        self._changed = threading.Condition()
        self._unpolled = {it.name for it in pollers}
        self._missed: set[str] | None = None
        self._has_recovered = False

    def note_poll(self, poller: Poller) -> None:
        with self._changed:
            is_first = poller.name in self._unpolled
            self._unpolled.discard(poller.name)
            if poller.name in (self._missed or ()):
                is_fresh = not poller.health.is_stale(self._clock())
                self._has_recovered |= is_fresh and not is_first
                self.call_for_a_cycle |= is_fresh or (is_first and not self._unpolled)
            self._changed.notify_all()

    def take(self, pollers: Iterable[Poller]) -> Inputs:
        """Call as each cycle begins. The first gives the feeds a few seconds."""
        with self._changed:
            if self._missed is None:
                self._changed.wait_for(lambda: not self._unpolled, _FIRST_POLLS_SECONDS)
            healths = {it.name: it.health for it in pollers}
            stale = [name for name, it in healths.items() if it.is_stale(self._clock())]
            # After an outage, each feed comes back at its own next try.
            lag = self._has_recovered and any(it.error for it in healths.values())
            self._missed = {*stale, *self._unpolled}
            self.call_for_a_cycle = self._has_recovered = False
            return Inputs(stale, bool(self._unpolled) or lag)
