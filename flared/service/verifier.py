"""The daemon's job of scoring its forecasts and watching its inputs."""

import time
from collections.abc import Callable

from flared.domain.forecasts import ModelCard
from flared.domain.times import Clock
from flared.store.state import State
from flared.verify.drift import Drift, drift
from flared.verify.live import due_days, score_day

# A long backlog is spread over several runs, so that no run looks stuck.
_RUN_SECONDS = 30


class Verifier:
    """``drift`` is the last run's, or None if the official model does not describe its inputs."""

    def __init__(
        self, state: State, card: Callable[[], ModelCard], monotonic: Clock = time.monotonic
    ) -> None:
        self.drift: Drift | None = None
        self._state = state
        self._card = card
        self._monotonic = monotonic
        self._is_behind = False

    def run(self) -> None:
        self._is_behind = False
        training, now = self._card().training_inputs, int(self._state.clock())
        self.drift = drift(self._state.observations, training, now) if training else None
        deadline = self._monotonic() + _RUN_SECONDS
        for day in due_days(self._state):
            if (began := self._monotonic()) > deadline:
                self._is_behind = True
                return
            score_day(self._state, day)
            # Resting for as long as it worked leaves the interpreter to the other threads.
            time.sleep(self._monotonic() - began)

    def is_behind(self) -> bool:
        return self._is_behind
