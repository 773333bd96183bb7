"""Bounded waits on the network, for the commands that run without a schedule."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from flared.domain.times import format_duration
from flared.sources.polling import FeedHealth, Poller


def fetch_once(pollers: list[Poller], timeout: int) -> dict[str, FeedHealth]:
    """Poll all at once. A feed that has not finished in time keeps what it has delivered."""
    finished = run_together([it.poll for it in pollers], timeout)
    late = f"not finished within {format_duration(timeout)}"
    return {
        poller.name: poller.health if in_time else replace(poller.health, error=late)
        for poller, in_time in zip(pollers, finished, strict=True)
    }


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
