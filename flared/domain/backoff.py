"""How long to leave a failing server or plugin alone."""

from flared.domain.times import HOUR, MINUTE, Clock

_LONGEST_WAIT = 15 * MINUTE
_LONGEST_RETRY_AFTER = HOUR


class Backoff:
    """After each failure in a row, try again at the 1st, 2nd, 4th… poll, up to ``most_polls``."""

    def __init__(self, interval: int, clock: Clock, most_polls: int = 4) -> None:
        self._interval = interval
        self._clock = clock
        self._most_polls = most_polls
        self._polls = 1
        self._from = self._until = 0.0

    @property
    def waiting(self) -> bool:
        # The lower bound ends the wait if the clock is set back.
        return self._from <= self._clock() < self._until

    def failed(self, retry_after: float = 0) -> None:
        wait: float = min((self._polls - 1) * self._interval, _LONGEST_WAIT)
        # Ending midway between two polls keeps their jitter from deciding which is skipped.
        wait += self._interval / 2 if wait else 0
        self._from = self._clock()
        self._until = self._from + max(wait, min(retry_after, _LONGEST_RETRY_AFTER))
        self._polls = min(2 * self._polls, self._most_polls)

    def succeeded(self) -> None:
        self._polls, self._until = 1, 0.0
