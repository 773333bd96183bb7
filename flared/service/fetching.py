"""Bounded waits on the network, for the commands that run without a schedule."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from flared.domain.errors import FlaredError
from flared.domain.times import format_duration
from flared.forecast.cycle import Forecaster
from flared.service.imagery import Imagery, Needs
from flared.sources.polling import FeedHealth, Poller

log = logging.getLogger(__name__)


def fetch_once(pollers: list[Poller], timeout: int) -> dict[str, FeedHealth]:
    """Poll all at once. A feed that has not finished in time keeps what it has delivered."""
    finished = run_together([it.poll for it in pollers], timeout)
    late = f"not finished within {format_duration(timeout)}"
    return {
        poller.name: poller.health if in_time else replace(poller.health, error=late)
        for poller, in_time in zip(pollers, finished, strict=True)
    }


def with_images(forecaster: Forecaster, imagery: Imagery, timeout: int) -> bool:
    """Fetch what the models have asked for. True if they should now be asked again."""

    def fetch() -> None:
        try:
            imagery.fetch(Needs.of(forecaster.cards.values()), timeout)
        except FlaredError as error:
            log.error("images could not be fetched: %s", error)

    if not all(run_together([fetch], timeout)) or imagery.is_behind:
        log.error("not all images have arrived within --timeout; the next run goes on from here")
    if imagery.arrived_at:
        time.sleep(max(imagery.arrived_at - time.time(), 0))
        forecaster.hasten()
    return bool(imagery.arrived_at)


def run_together(calls: list[Callable[[], object]], timeout: float) -> list[bool]:
    """Whether each call finished in time. The others are left behind."""
    # Not an executor: its threads would keep the process from exiting.
    threads = [threading.Thread(target=it, daemon=True) for it in calls]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + timeout
    for thread in threads:
        thread.join(deadline - time.monotonic())
    return [not it.is_alive() for it in threads]
