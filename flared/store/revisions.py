"""Moving the revisions of any table between data frames and SQLite."""

import sqlite3
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from flared.domain.columns import Columns
from flared.domain.tables import Table

_LATER = "received_at > ?1 AND time >= ?2 AND NOT assumed"


def add_received(
    connection: sqlite3.Connection, table: Table, rows: pd.DataFrame, *, replace: bool
) -> int:
    """Add rows that differ from the revision in force when they arrived; return how many."""
    same_key, same_values, fields = _clauses(table)
    statement = f"""
        INSERT OR {"REPLACE" if replace else "IGNORE"} INTO {table.name} ({_columns(table)})
        SELECT ?1, 0, {fields} WHERE NOT EXISTS (
            SELECT 1 FROM {table.name} WHERE {same_key} AND {same_values} AND received_at = (
                SELECT max(received_at) FROM {table.name} WHERE {same_key} AND received_at <= ?1))
    """
    return _add(connection, statement, table, rows)


def add_assumed(connection: sqlite3.Connection, table: Table, rows: pd.DataFrame, now: int) -> int:
    """Add rows under their assumed arrival; return how many.

    A row that contradicts a stored record is a revision learnt ``now``, and never an earlier one.
    """
    same_key, same_values, fields = _clauses(table)
    known = f"EXISTS (SELECT 1 FROM {table.name} WHERE {same_key})"
    equal = f"EXISTS (SELECT 1 FROM {table.name} WHERE {same_key} AND {same_values})"
    # A row that is stored already gets no arrival, and so is ignored. With INSERT … SELECT … WHERE,
    # SQLite would open a temporary table for each row.
    statement = f"""
        INSERT OR IGNORE INTO {table.name} ({_columns(table)})
        VALUES (CASE WHEN NOT {known} THEN ?1 WHEN NOT {equal} THEN {now} END,
            NOT {known}, {fields})
    """
    return _add(connection, statement, table, rows)


def replace_assumed(connection: sqlite3.Connection, table: Table, rows: pd.DataFrame) -> None:
    """Put rows in the place of their records' revisions with an assumed arrival."""
    same_key, _, fields = _clauses(table)
    statement = f"""
        UPDATE OR IGNORE {table.name} SET ({_columns(table)}) = (?1, 1, {fields})
        WHERE {same_key} AND assumed
    """
    _add(connection, statement, table, rows)


def bring_forward(connection: sqlite3.Connection, table: Table, since: int, now: int) -> None:
    """For records from ``since`` on, date to ``now`` each real arrival that is stamped later."""
    # In order of arrival, so that of several revisions the last remains.
    connection.execute(
        f"""INSERT OR REPLACE INTO {table.name} ({_columns(table)})
        SELECT ?1, 0, {_quoted(_fields(table))} FROM {table.name} WHERE {_LATER}
        ORDER BY received_at""",
        (now, since),
    )
    connection.execute(f"DELETE FROM {table.name} WHERE {_LATER}", (now, since))


def select(
    connection: sqlite3.Connection, table: Table, since: int, until: int, received_by: int
) -> Columns:
    """Revisions with ``since <= time <= until``, in order of key and arrival."""
    found = connection.execute(
        f"""SELECT {_columns(table)} FROM {table.name}
        WHERE time BETWEEN ? AND ? AND received_at <= ?
        ORDER BY {", ".join(table.key)}, received_at""",
        (since, until, received_by),
    )
    dtypes = {"received_at": "int64", "assumed": "bool", **table.dtypes}
    names = ["received_at", "assumed", *_fields(table)]
    cells, columns = list(chain.from_iterable(found)), Columns()
    for place, name in enumerate(names):
        column = cells[place :: len(names)]
        if name == "packed":
            values = np.frombuffer(bytearray().join(column), "<f4").reshape(-1, len(table.packed))
            columns.update(zip(table.packed, values.T, strict=True))
        else:
            columns[name] = np.fromiter(column, dtypes[name], len(column))
    return columns


def _add(connection: sqlite3.Connection, statement: str, table: Table, rows: pd.DataFrame) -> int:
    """Run a write, and tell verification which times may now have other outcomes."""
    if added := connection.executemany(statement, _parameters(table, rows)).rowcount:
        connection.execute(
            "UPDATE scoring SET since = min(since, ?), until = max(until, ?)",
            (int(rows["time"].min()), int(rows["time"].max())),
        )
    return added


def _fields(table: Table) -> list[str]:
    return [*table.key, *table.values, *(["packed"] if table.packed else [])]


def _columns(table: Table) -> str:
    return _quoted(["received_at", "assumed", *_fields(table)])


def _quoted(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _clauses(table: Table) -> tuple[str, str, str]:
    """SQL for 'same key', 'same values' and the row itself. Parameter 1 is the arrival."""
    places = {name: f"?{number}" for number, name in enumerate(_fields(table), start=2)}
    # Without the plus, SQLite plans anew for each row, to see if a partial index fits.
    same_key = " AND ".join(f"{name} = +{places[name]}" for name in table.key)
    same_values = " AND ".join(
        f'"{name}" IS {place}' for name, place in places.items() if name not in table.key
    )
    return same_key, same_values, ", ".join(places.values())


def _parameters(table: Table, rows: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    columns = [rows[name].tolist() for name in ("received_at", *table.key, *table.values)]
    if table.packed:
        values = rows[list(table.packed)].to_numpy()
        # One bit pattern for every missing value, so that equal records pack to equal bytes.
        values = np.ascontiguousarray(np.where(np.isfinite(values), values, np.nan), "<f4")
        columns.append(values.view(f"V{4 * len(table.packed)}").ravel().tolist())
    return zip(*columns, strict=True)
