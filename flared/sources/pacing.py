"""How hard to press an archive: one request at a time, with rests, and not for ever."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from flared.domain.errors import DataError
from flared.domain.times import MINUTE
from flared.sources.errors import FeedError, NoAnswerError, NotFoundError

Sleep = Callable[[float], None]
Piece = TypeVar("Piece")

_LONGEST_REST = 2.0
_LONGEST_WAIT = 15 * MINUTE
# Before each further try. Only a server that was there and has gone is worth a long wait.
_WAITS = (1.0,)
_WAITS_FOR_A_RETURN = (2.0, 15.0, 60.0)
# Pieces that fail in a row. A server that answers with errors may serve the ones beyond them.
_MOST_UNANSWERED = 3
_MOST_REFUSED = 30


class Pacer(Generic[Piece]):
    """After each piece it rests for as long as that took, so a slow server is pressed less."""

    def __init__(self, read: Callable[[int], Piece], sleep: Sleep) -> None:
        self.has_given_up = False
        self._read = read
        self._sleep = sleep
        self._has_answered = False
        self._failed_pieces = 0
        self._rest = 0.0

    def read(self, number: int) -> Piece:
        """A failed request is tried again. A file that is missing or damaged is not."""
        tries = 0
        while True:
            self._sleep(self._rest)
            started = time.monotonic()
            try:
                piece = self._read(number)
            except DataError as error:
                if isinstance(error, NotFoundError) or not isinstance(error, FeedError):
                    self._answered(started)
                elif self._may_try_again(error, tries):
                    tries += 1
                    continue
                raise
            self._answered(started)
            return piece

    def _answered(self, started: float) -> None:
        self._has_answered, self._failed_pieces = True, 0
        self._rest = min(time.monotonic() - started, _LONGEST_REST)

    def _may_try_again(self, error: FeedError, tries: int) -> bool:
        is_away = isinstance(error, NoAnswerError) or error.retry_after > 0
        waits = _WAITS_FOR_A_RETURN if is_away and self._has_answered else _WAITS
        self._rest = max(waits[tries] if tries < len(waits) else waits[0], error.retry_after)
        if tries >= len(waits):
            self._failed_pieces += 1
        most = _MOST_UNANSWERED if is_away else _MOST_REFUSED
        self.has_given_up = self._failed_pieces >= most or self._rest > _LONGEST_WAIT
        return tries < len(waits) and not self.has_given_up
