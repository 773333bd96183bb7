"""History that meets stored records: each side gets the values that only the other has."""

import sqlite3

import pandas as pd

from flared.domain.arrivals import assumed_arrival
from flared.domain.tables import Table
from flared.store import revisions

_EVER = 2**62


def add_history(connection: sqlite3.Connection, table: Table, rows: pd.DataFrame, now: int) -> int:
    """Add rows without an arrival, one for each record; return how many changed the store.

    What a record with an assumed arrival lacks is filled in as of that arrival, just as if both
    files had been imported together. A value that contradicts the store is learnt ``now``.
    """
    first, last = int(rows["time"].min()), int(rows["time"].max())
    stored = revisions.select(connection, table, first, last, _EVER).frame()
    if stored.empty:
        return revisions.add_assumed(connection, table, _with_arrival(table, rows), now)
    given, held = by_key(table, rows), by_key(table, stored)
    given = given[~given.index.isin(_keys_known_in_full(given, held))]
    if given.empty:
        return 0
    assumed = held[stored["assumed"].to_numpy()]
    lacking = assumed[(assumed.isna() & given.reindex(assumed.index).notna()).any(axis="columns")]
    revisions.replace_assumed(connection, table, _completed(table, lacking, given))
    rows = _completed(table, given, held[~held.index.duplicated(keep="last")])
    # A row that has filled in a record counts once, whether or not it also revises it.
    has_filled_in = given.index.isin(lacking.index)
    revisions.add_assumed(connection, table, rows[has_filled_in], now)
    return len(lacking) + revisions.add_assumed(connection, table, rows[~has_filled_in], now)


def by_key(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """The values alone, with NaN for missing text too."""
    values = rows.set_index(list(table.key))[[*table.values, *table.packed]]
    texts = [name for name, dtype in table.values.items() if dtype == "object"]
    return values.assign(**{it: values[it].mask(values[it] == "") for it in texts})


def _keys_known_in_full(given: pd.DataFrame, held: pd.DataFrame) -> pd.Index:
    """Those of which some revision has every value that is given."""
    offered = given.reindex(held.index)
    return held.index[(offered.isna() | (offered == held)).all(axis="columns")]


def _completed(table: Table, values: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    whole = values.where(values.notna(), others.reindex(values.index))
    return _with_arrival(table, table.conform(whole.reset_index()))


def _with_arrival(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(received_at=assumed_arrival(table, rows))
