"""One model's place in the live cycle. It does one thing at a time, so nothing piles up."""

import logging
import threading
from collections.abc import Callable

from flared.domain.errors import FlaredError
from flared.domain.forecasts import Issued, ModelCard
from flared.domain.targets import Targets
from flared.forecast.runners import Runner
from flared.snapshot.snapshot import Snapshot
from flared.store.forecasts import Schedule

log = logging.getLogger(__name__)


class Lane:
    """A model, and how it has been doing.

    Attributes:
        error: Why it gave no forecast in its last cycle, or None.
        card: As of the last time that it ran.
        answered_at: The issue time of its last cycle with an answer.
    """

    def __init__(self, name: str, runner: Runner) -> None:
        self.name = name
        self.runner = runner
        self.error: str | None = None
        self.card: ModelCard | None = None
        self.answered_at: int | None = None
        self._errors: dict[Schedule, str | None] = {}
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._started: object = None
        self._is_closed = False

    def issue(
        self, snapshot: Snapshot, targets: Targets, schedule: Schedule = "cycle"
    ) -> Issued | None:
        """Run the model in this thread. A failure is noted, and logged when it is news."""
        try:
            issued = self.runner.run(snapshot, targets, schedule)
        except Exception as error:
            self.note(error, schedule)
            # The card asks for the images that may let it work again.
            self.card = self.card or self.runner.loaded_card()
            return None
        self.note(None, schedule)
        self.card = issued.card
        if schedule == "cycle" and len(issued.forecasts.samples):
            self.answered_at = int(snapshot.issue_times[0])
        return issued

    def is_due(self, issued_at: int, interval: int) -> bool:
        """A model with a slower schedule takes the cycle that is nearest to its time."""
        if not (self.card and self.card.every and self.answered_at):
            return True
        return not 0 <= issued_at - self.answered_at < self.card.every - interval / 2

    def note(self, error: Exception | None, schedule: Schedule = "cycle") -> None:
        text = None if error is None else str(error)
        label = self.name if schedule == "cycle" else f"{self.name}'s daily forecast"
        if text != self._errors.get(schedule) and not self._is_closed:
            if text is None:
                log.info("model %s works again", label)
            else:
                trace = None if isinstance(error, FlaredError) else error
                log.error("model %s failed: %s", label, text, exc_info=trace)
        self._errors[schedule] = text
        self.error = self._errors.get("cycle")

    def start(self, work: Callable[[], object], occasion: object) -> bool:
        """Do work in the background, unless the lane is busy or has had this occasion."""
        with self._lock:
            if occasion is self._started or (self._thread and self._thread.is_alive()):
                return False
            self._started = occasion
            self._thread = threading.Thread(target=work, name=f"model {self.name}", daemon=True)
            self._thread.start()
            return True

    def wait(self, seconds: float | None) -> bool:
        """Whether the lane is idle by then."""
        with self._lock:
            thread = self._thread
        if thread:
            thread.join(seconds)
        return not (thread and thread.is_alive())

    def close(self) -> None:
        self._is_closed = True
        self.runner.close()
