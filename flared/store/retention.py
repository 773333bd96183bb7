"""Deleting what has outlived the operator's retention."""

import sqlite3
from collections.abc import Callable
from functools import partial

from flared.config.settings import RetentionSettings
from flared.domain.tables import FLARES, FLUX, TABLES, Table
from flared.snapshot.lookback import LOOKBACK
from flared.store.state import State

# Deletes a small batch of what is older than a time, and returns how many records went.
_Batch = Callable[[sqlite3.Connection, int], int]

_BATCH = 2000
# A long backlog is spread over several runs, so that no run looks stuck.
_MAX_BATCHES = 1000


def prune(state: State, retention: RetentionSettings) -> int:
    """Delete expired records in small transactions, and return how many.

    Ages count from the newest flux, so that a clock set years ahead expires nothing.
    """
    if (span := state.observations.span(FLUX)) is None:
        return 0
    deleted = batches = 0
    for delete, age in _plan(retention):
        while batches < _MAX_BATCHES:
            with state.database.writing(bulk=True) as connection:
                count = delete(connection, span[1] - age)
            if not count:
                break
            deleted, batches = deleted + count, batches + 1
    return deleted


def _plan(retention: RetentionSettings) -> list[tuple[_Batch, int]]:
    plan: list[tuple[_Batch, int]] = []
    if keep := retention.observations:
        ages = {table: max(keep, LOOKBACK.get(table, 0)) for table in TABLES}
        # Coverage goes first: inside it, a deleted flare would read as a quiet Sun.
        plan.append((_coverage, ages[FLARES]))
        plan += [(partial(_complete_days, table), age) for table, age in ages.items()]
        plan += [(partial(_observations, table), age) for table, age in ages.items()]
    if retention.forecasts:
        plan.append((_forecasts, retention.forecasts))
    if retention.alerts:
        plan.append((_alerts, retention.alerts))
    return plan


def _coverage(connection: sqlite3.Connection, before: int) -> int:
    ended = connection.execute('DELETE FROM coverage WHERE "end" <= ?', (before,)).rowcount
    connection.execute("UPDATE coverage SET start = ?1 WHERE start < ?1", (before,))
    return ended


def _complete_days(table: Table, connection: sqlite3.Connection, before: int) -> int:
    return connection.execute(
        "DELETE FROM backfilled WHERE records = ? AND day < ?", (table.name, before)
    ).rowcount


def _observations(table: Table, connection: sqlite3.Connection, before: int) -> int:
    return connection.execute(
        f"""DELETE FROM {table.name} WHERE time <= (SELECT max(time) FROM (
            SELECT time FROM {table.name} WHERE time < ? ORDER BY time LIMIT {_BATCH}))""",
        (before,),
    ).rowcount


def _forecasts(connection: sqlite3.Connection, before: int) -> int:
    return connection.execute(
        f"""DELETE FROM forecasts WHERE rowid IN (SELECT rowid FROM forecasts
            WHERE schedule IN ('cycle', 'daily') AND issued_at < ? LIMIT {_BATCH // 4})""",
        (before,),
    ).rowcount


def _alerts(connection: sqlite3.Connection, before: int) -> int:
    """Whole episodes that have ended, unless a sink has yet to get one of their messages."""
    episodes = connection.execute(
        f"""SELECT id FROM episodes WHERE NOT open AND checked_at < ? AND id NOT IN (
            SELECT episode FROM outbox JOIN alerts USING (number) WHERE refusal IS NULL)
        LIMIT {_BATCH // 10}""",
        (before,),
    ).fetchall()
    connection.executemany(
        "DELETE FROM outbox WHERE number IN (SELECT number FROM alerts WHERE episode = ?)", episodes
    )
    connection.executemany("DELETE FROM episodes WHERE id = ?", episodes)
    return connection.executemany("DELETE FROM alerts WHERE episode = ?", episodes).rowcount
