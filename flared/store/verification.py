"""Daily tallies of forecasts against their outcomes, and which days are due for scoring."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from flared.domain.targets import FlareClass, Window
from flared.domain.times import DAY
from flared.store.database import Database
from flared.store.forecasts import Schedule

# A ``region`` had a NOAA number when its forecast was issued, and an ``unnumbered`` patch did not.
Subject = Literal["disk", "region", "unnumbered"]

# One occupied bin of a reliability diagram.
BIN = np.dtype([("bin", "u1"), ("samples", "<u4"), ("events", "<u4"), ("expected", "<f4")])

_COLUMNS = (
    'day, schedule, subject, class, "window", model, cohort, samples, events, expected, error'
)


class Tally(NamedTuple):
    """One model's sums over the samples that exactly the models of ``cohort`` answered."""

    subject: Subject
    flare_class: FlareClass
    window: Window
    model: str
    cohort: tuple[str, ...]
    samples: int
    events: int
    expected: float
    error: float
    bins: bytes


@dataclass(frozen=True)
class IssueDay:
    """A row of ``issue_days``, whose migration explains the fields."""

    start: int
    schedule: Schedule
    changes: int
    reach: int
    evidence: str
    issues: int


class VerificationStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def due(self, now: int) -> list[IssueDay]:
        """Days that are new, still open, or near observations that have changed, newest first."""
        with self._database.writing() as connection:
            since, until = connection.execute("SELECT since, until FROM scoring").fetchone()
            # A flare is filed under its first reported peak, which may lie on another day.
            connection.execute(
                """UPDATE issue_days SET changes = changes + 1
                WHERE (reach >= ? OR changes > seen) AND day <= ?""",
                (since - DAY, until + DAY),
            )
            connection.execute("UPDATE scoring SET since = 1 << 40, until = 0")
            found = connection.execute(
                """SELECT day, schedule, changes, reach, evidence, issues FROM issue_days
                WHERE day <= ? AND (changes > seen OR scored_at < reach) ORDER BY day DESC""",
                (now,),
            ).fetchall()
        return [IssueDay(*it) for it in found]

    def count_forecasts(self, day: IssueDay) -> int:
        with self._database.reading() as connection:
            count: int = connection.execute(
                "SELECT count(*) FROM forecasts WHERE schedule = ? AND issued_at BETWEEN ? AND ?",
                (day.schedule, day.start, day.start + DAY - 1),
            ).fetchone()[0]
        return count

    def save(self, day: IssueDay, now: int, tallies: Sequence[Tally] = ()) -> None:
        """Note that the day has been scored, and replace its tallies.

        Fewer samples never replace more: retention has then deleted what they were made from.
        """
        key = (day.start, day.schedule)
        with self._database.writing() as connection:
            is_newest = connection.execute(
                """UPDATE issue_days SET seen = ?3, scored_at = ?4, reach = ?5, evidence = ?6
                WHERE day = ?1 AND schedule = ?2 AND seen <= ?3""",
                (*key, day.changes, now, day.reach, day.evidence),
            ).rowcount
            held = connection.execute(
                "SELECT total(samples) FROM tallies WHERE day = ? AND schedule = ?", key
            ).fetchone()[0]
            if is_newest and tallies and sum(it.samples for it in tallies) >= held:
                _replace(connection, day, tallies)

    def revision(self) -> int:
        """A number that changes whenever the tallies do."""
        with self._database.reading() as connection:
            revision: int = connection.execute("SELECT revision FROM scoring").fetchone()[0]
        return revision

    def tallies(self, since: int, until: int) -> pd.DataFrame:
        """The tallies of a span of issue days, with each day's ``issues``.

        ``class`` and ``window`` are text, and ``cohort`` is a set of names.
        """
        with self._database.reading() as connection:
            found = connection.execute(
                f"""SELECT {_COLUMNS}, bins, issues FROM tallies
                JOIN issue_days USING (day, schedule) WHERE day BETWEEN ? AND ?""",
                (since, until),
            )
            frame = pd.DataFrame(found.fetchall(), columns=[it[0] for it in found.description])
            cohorts = connection.execute("SELECT id, models FROM cohorts").fetchall()
        members = {number: frozenset(json.loads(models)) for number, models in cohorts}
        return frame.assign(cohort=frame["cohort"].map(members))


def _replace(connection: sqlite3.Connection, day: IssueDay, tallies: Sequence[Tally]) -> None:
    key = (day.start, day.schedule)
    connection.executemany(
        "INSERT OR IGNORE INTO cohorts (models) VALUES (?)",
        {(json.dumps(it.cohort),) for it in tallies},
    )
    connection.execute("DELETE FROM tallies WHERE day = ? AND schedule = ?", key)
    connection.executemany(
        f"""INSERT INTO tallies ({_COLUMNS}, bins)
        VALUES (?, ?, ?, ?, ?, ?, (SELECT id FROM cohorts WHERE models = ?), ?, ?, ?, ?, ?)""",
        [
            (*key, subject, str(flare_class), str(window), model, json.dumps(cohort), *sums)
            for subject, flare_class, window, model, cohort, *sums in tallies
        ],
    )
    connection.execute(
        "UPDATE issue_days SET issues = ? WHERE day = ? AND schedule = ?", (day.issues, *key)
    )
    connection.execute("UPDATE scoring SET revision = revision + 1")
