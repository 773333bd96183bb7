"""The periods in which the flare list is complete, in SQLite."""

import sqlite3

import numpy as np
import pandas as pd

from flared.domain.tables import COVERAGE_GRACE, Coverage


def extend(connection: sqlite3.Connection, coverage: Coverage, now: int) -> None:
    """A period that is still within its grace grows in place.

    That changes no earlier view, because every forecast so far has taken it to reach its own
    issue time.
    """
    values = {**vars(coverage), "end": min(coverage.end, now), "now": now}
    grown = connection.execute(
        f"""UPDATE coverage SET "end" = max("end", :end)
        WHERE NOT assumed AND min_flux = :min_flux AND received_at <= :now
        AND :start BETWEEN start AND "end"
        AND ("end" >= :end OR "end" + {COVERAGE_GRACE} >= :now)""",
        values,
    ).rowcount
    if not grown:
        connection.execute("INSERT INTO coverage VALUES (:start, :end, :min_flux, :now, 0)", values)


def add(connection: sqlite3.Connection, coverage: Coverage, now: int) -> int:
    """Returns 0 if a stored period holds it already, else 1."""
    return connection.execute(
        """INSERT INTO coverage SELECT :start, :end, :min_flux,
            coalesce(:received_at, :start), :received_at IS NULL
        WHERE NOT EXISTS (SELECT 1 FROM coverage
            WHERE received_at <= coalesce(:received_at, :start)
            AND start <= :start AND "end" >= :end AND min_flux <= :min_flux)""",
        {**vars(coverage), "end": min(coverage.end, now)},
    ).rowcount


def join(connection: sqlite3.Connection) -> None:
    periods = connection.execute(
        """SELECT rowid, min_flux, start, "end" FROM coverage
        WHERE assumed AND received_at <= start ORDER BY min_flux, "end" DESC"""
    ).fetchall()
    # Periods grow backwards: a later end would make verification look at it all again.
    kept, kept_flux, reach = None, None, 0
    for row, min_flux, start, end in periods:
        if min_flux != kept_flux or end < reach:
            kept, kept_flux, reach = row, min_flux, start
            continue
        reach = min(reach, start)
        connection.execute(
            "UPDATE coverage SET start = ?1, received_at = ?1 WHERE rowid = ?2", (reach, kept)
        )
        connection.execute("DELETE FROM coverage WHERE rowid = ?", (row,))


def select(connection: sqlite3.Connection, since: int) -> pd.DataFrame:
    found = connection.execute(
        """SELECT start, "end", min_flux, received_at FROM coverage
        WHERE "end" >= ? ORDER BY start, received_at""",
        (since - COVERAGE_GRACE,),
    ).fetchall()
    dtypes = [("start", "i8"), ("end", "i8"), ("min_flux", "f8"), ("received_at", "i8")]
    return pd.DataFrame(np.array(found, dtypes))
