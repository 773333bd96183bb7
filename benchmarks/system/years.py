"""Stores as a daemon would have filled them, in a week or in years."""

import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.harness.cases import Bench
from benchmarks.system.live import LiveCycle, SetClock
from benchmarks.system.sun import WEEK, week_store
from flared.demo.published import Sky
from flared.domain.tables import SHARP, TABLES
from flared.domain.times import DAY, HOUR
from flared.store.database import FILE_NAME, Database
from flared.verify.live import due_days, score_day

_TIMES = "time", "received_at", "start", "peak", "end", "issued_at", "day"
# The average Sun has about ten patches.
_USUAL_PATCHES = 10


def first_week(folder: Path, sky: Sky, now: int, bench: Bench) -> None:
    """With forecasts up to an hour ago, and scores for them. All are copies of one cycle's."""
    clock = SetClock(now)
    state = week_store(folder, sky, clock)
    issued_at = LiveCycle(state, clock, bench)((now - WEEK) // DAY * DAY + 2 * DAY)
    clock.now = now
    for day in due_days(state):
        score_day(state, day)
    with state.database.writing() as connection:
        for shift in range(issued_at - now + HOUR, issued_at - now + WEEK, 720):
            _copy(connection, "forecasts", "main", shift, f"issued_at = {issued_at}")
        for shift in range(-4 * DAY, 3 * DAY, DAY):
            _copy(connection, "tallies", "main", shift, f"day = {issued_at}")
        _mark_scored(connection, now)
    state.database.close()


def repeated(week: Path, folder: Path, weeks: int, now: int) -> None:
    """That week, after copies of it with fewer patches and with empty forecasts."""
    Database(folder).close()
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        connection.execute("ATTACH ? AS week", (str(week / FILE_NAME),))
        for shift in range((weeks - 1) * WEEK, -1, -WEEK):
            for table in TABLES:
                few = f"harp <= {_USUAL_PATCHES}" if shift and table is SHARP else "true"
                _copy(connection, table.name, "week", shift, few)
            _copy(connection, "forecasts", "week", shift, **({"packed": "x''"} if shift else {}))
            _copy(connection, "tallies", "week", shift)
        _copy(connection, "cohorts", "week", 0)
        _copy(connection, "coverage", "week", 0, start=str(now - weeks * WEEK))
        _mark_scored(connection, now)
        connection.commit()
        connection.execute("PRAGMA main.journal_mode = WAL")


def _copy(
    connection: sqlite3.Connection,
    table: str,
    source: str,
    shift: int,
    where: str = "true",
    **replaced: str,
) -> None:
    """Add a table's rows again, earlier by ``shift``."""
    values = [
        replaced.get(name, f'"{name}" - {shift}' if name in _TIMES else f'"{name}"')
        for _, name, *_ in connection.execute(f"PRAGMA main.table_info({table})")
    ]
    connection.execute(
        f"INSERT OR IGNORE INTO main.{table} "
        f"SELECT {', '.join(values)} FROM {source}.{table} WHERE {where}"
    )


def _mark_scored(connection: sqlite3.Connection, now: int) -> None:
    connection.execute(
        "UPDATE main.issue_days SET seen = changes, scored_at = ?, issues = 1", (now,)
    )
    connection.execute("UPDATE main.scoring SET since = 1 << 40, until = 0")
