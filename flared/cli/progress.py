"""Progress on standard error: bars on a terminal, and an occasional line in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from flared.domain.progress import Advance, Progress

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def shown_progress() -> Iterator[Progress]:
    console = Console(stderr=True, markup=False, highlight=False)

    def start_lines(description: str, total: int) -> Advance:
        completed, shown_at = 0, time.monotonic()
        console.print(f"{description}...")

        def advance(done: int) -> None:
            nonlocal completed, shown_at
            completed += done
            if time.monotonic() - shown_at >= _SECONDS_BETWEEN_LINES:
                shown_at = time.monotonic()
                console.print(f"{description}: {completed / max(total, 1):.0%}")

        return advance

    def start_bar(description: str, total: int) -> Advance:
        task = bars.add_task(description, total=total)
        return lambda done: bars.advance(task, done)

    if console.is_terminal:
        with rich.progress.Progress(console=console, transient=True) as bars:
            yield start_bar
    else:
        yield start_lines
