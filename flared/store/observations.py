"""What was observed, and when flared learnt of it."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from flared.domain.flare_identity import identify
from flared.domain.history import History
from flared.domain.sharp import LORENTZ_KEYWORDS
from flared.domain.tables import (
    FLARE_REGIONS,
    FLARES,
    FLUX,
    REGIONS,
    SHARP,
    TABLES,
    Coverage,
    Records,
    Table,
)
from flared.domain.times import DAY, Clock
from flared.snapshot.indexes import run_ends
from flared.snapshot.lookback import LOOKBACK
from flared.store import coverage as periods
from flared.store import revisions
from flared.store.completion import add_history
from flared.store.database import Database

END_OF_TIME = 2**33

# A running daemon waits for at most this many rows of an import.
_IMPORT_ROWS_PER_WRITE = 10_000
# No feed's file reaches further back.
_LONGEST_FEED = 45 * DAY


@dataclass(frozen=True)
class Receipt:
    """What became of some records: stored as new or revised, known already, or future-dated."""

    stored: int = 0
    known: int = 0
    future: int = 0

    def __add__(self, other: "Receipt") -> "Receipt":
        return Receipt(
            self.stored + other.stored, self.known + other.known, self.future + other.future
        )


class ObservationStore:
    """Writes are idempotent. Only history with assumed arrivals adds to what was known earlier."""

    def __init__(self, database: Database, clock: Clock, images: Path | None = None) -> None:
        self._database = database
        self._clock = clock
        self._images = images

    def receive(self, records: Records) -> Receipt:
        """Store records that have just been fetched."""
        table, rows = records.table, records.table.conform(records.rows)
        with self._database.writing() as connection:
            now = self._arrival(connection)
            timely = rows[rows["time"] <= now + table.lead].assign(received_at=now)
            distinct = _distinct(connection, table, timely, list(table.key))
            if table is SHARP and len(distinct):
                distinct = _with_held_lorentz(connection, distinct, now)
            stored = revisions.add_received(connection, table, distinct, replace=True)
        return Receipt(stored, len(timely) - stored, len(rows) - len(timely))

    def load(self, records: Records, advance: Callable[[int], None] = lambda rows: None) -> Receipt:
        """Store history. Rows without a ``received_at`` get an assumed arrival."""
        table, given = records.table, records.rows.reset_index(drop=True)
        rows = table.conform(given).assign(received_at=given.get("received_at", float("nan")))
        timely = rows[rows["time"] <= self._clock() + table.lead]
        with self._database.reading() as connection:
            timely = _distinct(connection, table, timely, [*table.key, "received_at"])
        future = int((rows["time"] > self._clock() + table.lead).sum())
        advance(len(rows) - len(timely))
        undated = timely["received_at"].isna()
        received, assumed = timely[~undated].astype({"received_at": "int64"}), timely[undated]
        stored = 0
        for part in _parts(received, advance):
            with self._database.writing(bulk=True) as connection:
                stored += revisions.add_received(connection, table, part, replace=False)
        for part in _parts(assumed, advance):
            with self._database.writing(bulk=True) as connection:
                stored += add_history(connection, table, part, self._arrival(connection))
        return Receipt(stored, len(rows) - future - stored, future)

    def receive_coverage(self, coverage: Coverage) -> None:
        """Record how far the live flare list is now complete."""
        with self._database.writing() as connection:
            periods.extend(connection, coverage, self._arrival(connection))

    def load_coverage(self, coverage: Coverage) -> Receipt:
        """Record a period of history. Without an arrival, it was known as it went by."""
        with self._database.writing() as connection:
            now = self._arrival(connection)
            if coverage.start > now:
                return Receipt(future=1)
            stored = periods.add(connection, coverage, now)
        return Receipt(stored, 1 - stored)

    def join_coverage(self) -> None:
        """Make one period of assumed ones that touch, which changes no view of the past.

        Every snapshot goes through the periods, and daily reports would leave thousands.
        """
        with self._database.writing() as connection:
            periods.join(connection)

    def seal(self) -> int:
        """Take an issue time: whatever arrives from here on is stamped later than it."""
        with self._database.writing() as connection:
            now = int(self._clock())
            if _sealed(connection) > now + FLUX.lead and not any(
                self._has_record_after(table, now, END_OF_TIME) for table in TABLES
            ):
                # The clock was ahead. What arrived meanwhile would stay hidden until that date.
                for table in TABLES:
                    revisions.bring_forward(connection, table, now - _LONGEST_FEED, now)
            connection.execute("UPDATE seal SET issued_at = ?", (now,))
        return now

    def is_past(self, time: int) -> bool:
        """Whether the Sun has been seen after a time, so that a clock that shows it is behind."""
        # Only a day ahead, so that a misdated record cannot disprove the clock for years.
        return self._has_record_after(FLUX, time, time + DAY)

    def read(
        self, table: Table, since: int, until: int = END_OF_TIME, received_by: int = END_OF_TIME
    ) -> pd.DataFrame:
        """Every revision of the records from ``since`` to ``until``, both included."""
        with self._database.reading() as connection:
            return revisions.select(connection, table, since, until, received_by).frame()

    def current(self, table: Table, since: int, until: int = END_OF_TIME) -> pd.DataFrame:
        """The latest revision of each record from ``since`` to ``until``."""
        with self._database.reading() as connection:
            # The extra second takes in what arrived just after a seal.
            found = revisions.select(connection, table, since, until, int(self._clock()) + 1)
        return found.rows(np.any([run_ends(found[it]) for it in table.key], axis=0)).frame()

    def coverage(self, since: int = 0) -> pd.DataFrame:
        """The periods with a complete flare list that reach ``since``."""
        with self._database.reading() as connection:
            return periods.select(connection, since)

    def patch_numbers(self, since: int, until: int) -> pd.DataFrame:
        """Each list of NOAA numbers that a patch held, ``since`` and ``until`` when."""
        with self._database.reading() as connection:
            found = connection.execute(
                """SELECT nrt, harp, noaa, min(time), max(time) FROM sharp
                WHERE time BETWEEN ? AND ? AND noaa != '' GROUP BY nrt, harp, noaa""",
                (since, until),
            ).fetchall()
        numbers = dict.fromkeys(("nrt", "harp", "since", "until"), "int64")
        return pd.DataFrame(found, columns=["nrt", "harp", "noaa", "since", "until"]).astype(
            numbers
        )

    def span(self, table: Table) -> tuple[int, int] | None:
        """The oldest and the newest time in a table."""
        with self._database.reading() as connection:
            oldest = connection.execute(f"SELECT min(time) FROM {table.name}").fetchone()[0]
            newest = self.newest(table, int(self._clock()) + table.lead)
        return None if newest is None else (oldest, newest)

    def newest(self, table: Table, until: int, **key: int) -> int | None:
        """The time of the newest record up to ``until``, among those with the given key values."""
        where = " AND ".join(["time <= ?", *(f"{name} = ?" for name in key)])
        with self._database.reading() as connection:
            found = connection.execute(
                f"SELECT time FROM {table.name} WHERE {where} ORDER BY time DESC LIMIT 1",
                (until, *key.values()),
            ).fetchone()
        return found and found[0]

    def history(self, first: int, last: int) -> History:
        """All that a snapshot needs for issue times from ``first`` to ``last``."""
        with self._database.reading():
            frames = {
                table.name: self.read(table, first - LOOKBACK[table], last + table.lead, last)
                for table in (FLUX, SHARP, FLARES, FLARE_REGIONS, REGIONS)
            }
            coverage = self.coverage(first - LOOKBACK[FLARES])
            return History(**frames, coverage=coverage, images=self._images)

    def _has_record_after(self, table: Table, time: int, until: int) -> bool:
        return (self.newest(table, until) or 0) > time + table.lead

    def _arrival(self, connection: sqlite3.Connection) -> int:
        now = int(self._clock())
        return now + 1 if now == _sealed(connection) else now


def _parts(rows: pd.DataFrame, advance: Callable[[int], None]) -> Iterator[pd.DataFrame]:
    for first in range(0, len(rows), _IMPORT_ROWS_PER_WRITE):
        yield (part := rows.iloc[first : first + _IMPORT_ROWS_PER_WRITE])
        advance(len(part))


def _sealed(connection: sqlite3.Connection) -> int:
    return connection.execute("SELECT issued_at FROM seal").fetchone()[0]


def _with_held_lorentz(
    connection: sqlite3.Connection, rows: pd.DataFrame, now: int
) -> pd.DataFrame:
    """No feed has these parameters, so a record that comes again must not wipe them."""
    key, names = list(SHARP.key), list(LORENTZ_KEYWORDS)
    first, last = int(rows["time"].min()), int(rows["time"].max())
    held = revisions.select(connection, SHARP, first, last, now).frame()
    held = held.dropna(subset=names, how="all").drop_duplicates(key, keep="last")
    if held.empty:
        return rows
    return rows.set_index(key).fillna(held.set_index(key)[names]).reset_index()


def _distinct(
    connection: sqlite3.Connection, table: Table, rows: pd.DataFrame, key: list[str]
) -> pd.DataFrame:
    """One row for each key, in order, with flares filed under the times that they already have."""
    if table in (FLARES, FLARE_REGIONS) and len(rows):
        period = (int(rows["time"].min()) - DAY, int(rows["time"].max()) + DAY, END_OF_TIME)
        flares = revisions.select(connection, FLARES, *period).frame()
        numbered = revisions.select(connection, FLARE_REGIONS, *period).frame()
        rows = rows.sort_values(["time", *table.values])
        reported = rows["time"]
        if table is FLARES:
            # The peak of a flare that had not ended may move by any amount.
            running = flares[flares["end"].isna()].dropna(subset="start")
            by_start = dict(zip(running["start"], running["time"], strict=True))
            reported = rows["start"].map(by_start).fillna(reported).astype("int64")
        rows = rows.assign(time=identify(reported, [*flares["time"], *numbered["time"]]))
        if table is FLARES:
            rows = rows.sort_values("flux", kind="stable")
    return rows.drop_duplicates(key, keep="last").sort_values(key)
