"""From the public archives into the store."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from filelock import FileLock, Timeout

from flared.config.sources import SourceSettings
from flared.domain.errors import DataError
from flared.domain.progress import Progress, silent
from flared.domain.times import DAY
from flared.sources.archives.catalogue import Archive, chosen
from flared.sources.archives.daily_reports import UncheckedError
from flared.sources.archives.report import Report
from flared.sources.archives.storing import store_day
from flared.sources.errors import NotFoundError
from flared.sources.pacing import Pacer, Sleep
from flared.store.folder import hand_over
from flared.store.state import State


@dataclass
class Outcome:
    """What became of the days asked of one archive. Any but the complete is asked for again.

    Attributes:
        added: New records, by table.
        notes: Rows that were skipped or mended, by reason.
        known: Days that were complete before.
        recent: Days that the archive has not published, or may still add to.
        missing: Older days that it lacks.
        failed: Days on which a request failed or a file was damaged, with the reason.
        untried: Days left when the archive was given up on.
    """

    archive: Archive
    asked: int
    added: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    known: list[int] = field(default_factory=list)
    completed: list[int] = field(default_factory=list)
    recent: list[int] = field(default_factory=list)
    missing: list[int] = field(default_factory=list)
    failed: dict[int, str] = field(default_factory=dict)
    untried: list[int] = field(default_factory=list)


def backfill(
    state: State,
    settings: SourceSettings,
    first: int,
    last: int,
    names: Iterable[str] = ("flares", "sharp"),
    progress: Progress = silent,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """Fill the named archives of the catalogue, for the UT days from ``first``'s to ``last``'s."""
    outcomes = []
    for archive in chosen(names, settings, state.clock):
        outcomes.append(fill(state, archive, days_between(first, last), progress))
        on_outcome(outcomes[-1])
    return outcomes


def days_between(first: int, last: int) -> range:
    return range(first // DAY * DAY, last + 1, DAY)


def fill(
    state: State,
    archive: Archive,
    days: Iterable[int],
    progress: Progress = silent,
    sleep: Sleep = time.sleep,
) -> Outcome:
    """Get the days that are not yet complete, newest first. Each is stored as it arrives."""
    with _in_turn(state, archive, progress):
        complete = state.backfills.complete_days(archive.table, nrt=archive.nrt)
        asked = {it for it in days if archive.first_day <= it <= state.clock()}
        outcome = Outcome(
            archive, len(asked), known=sorted(asked & complete), untried=sorted(asked - complete)
        )
        advance = progress(f"Getting {archive.name}", len(outcome.untried))
        pacer = Pacer(archive.read, sleep)
        while outcome.untried and not pacer.has_given_up:
            _fill_day(state, pacer, outcome.untried.pop(), outcome)
            advance(1)
    return outcome


def _fill_day(state: State, pacer: Pacer[Report], day: int, outcome: Outcome) -> None:
    is_settled = day + DAY + outcome.archive.settles_after <= state.clock()
    try:
        report = pacer.read(day)
    except NotFoundError as error:
        (outcome.missing if is_settled else outcome.recent).append(day)
        if isinstance(error, UncheckedError):
            outcome.notes[f"days {error}"] += 1
        return
    except DataError as error:
        outcome.failed[day] = str(error)
        return
    complete = is_settled and not report.flaw
    outcome.added += store_day(state, outcome.archive, report, complete=complete)
    outcome.notes += report.notes
    if is_settled and report.flaw:
        outcome.failed[day] = report.flaw
    else:
        (outcome.completed if complete else outcome.recent).append(day)


@contextmanager
def _in_turn(state: State, archive: Archive, progress: Progress) -> Iterator[None]:
    """So that a command and the daemon never ask an archive for the same days at once."""
    lock = FileLock(state.folder / f"backfill-{archive.name}.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        progress(f"Waiting for another back-fill of {archive.name}", 0)
        held = lock.acquire(poll_interval=1)
    with held:
        hand_over(state.folder)
        yield
