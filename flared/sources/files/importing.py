"""From files into the store."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from flared.domain.progress import Progress, silent
from flared.domain.tables import FLARE_REGIONS, FLARES, TABLES, Coverage, Records, Table
from flared.domain.times import DAY
from flared.sources.files.completeness import note_uncovered, proven_periods
from flared.sources.files.contents import Contents
from flared.sources.files.issued import issues_in
from flared.sources.files.reading import read_files
from flared.store.folder import has_daemon
from flared.store.observations import ObservationStore, Receipt
from flared.store.state import State

Receipts = dict[str, Receipt]

# The store takes a stretch at a time, so that it needs little memory beyond that of the rows.
_STRETCH = 128 * DAY
# Each period is compared with all that are stored, so daily ones are joined along the way.
_PERIODS_AT_ONCE = 200


def import_archives(
    paths: Iterable[Path], store: ObservationStore, progress: Progress = silent
) -> Receipts:
    """Read files, and store the observations in them."""
    return _store_observations(read_files(paths, progress=progress), store, progress)


def store_files(files: Sequence[Contents], state: State, progress: Progress = silent) -> Receipts:
    """Store all that was read, in one transaction.

    A running daemon must not wait that long, so beside one the rows go in by turns. Coverage is
    written after them: an interrupted import claims nothing, and running it again finishes it.
    """
    with nullcontext() if has_daemon(state.folder) else state.database.writing():
        receipts = _store_observations(files, state.observations, progress)
        if tables := [it.forecasts for it in files if it.forecasts is not None]:
            receipts["forecasts"] = _store_forecasts(tables, state, progress)
        if messages := [message for it in files for message in it.alerts]:
            stored = state.alerts.load(messages)
            receipts["alerts"] = Receipt(stored, len(messages) - stored)
    return receipts


def _store_observations(
    files: Sequence[Contents], store: ObservationStore, progress: Progress
) -> Receipts:
    periods = proven_periods(files, store)
    records = [it for file in files for it in file.records]
    advance = progress("Storing", sum(len(it.rows) for it in records))
    receipts = {}
    for table in TABLES:
        frames = [it.rows for it in records if it.table is table]
        receipt = Receipt()
        for rows in _stretches(table, frames):
            assumed, received = _merged(table, rows)
            repeated = len(rows) - len(assumed) - len(received)
            advance(repeated)
            receipt += Receipt(known=repeated)
            # In this order, since an assumed row that met its own revision would count as later.
            for part in filter(len, (assumed, received)):
                receipt += store.load(Records(table, part), advance)
        if frames:
            receipts[table.name] = receipt
    if periods:
        receipts["coverage"] = _store_coverage(periods, store)
    note_uncovered(files, store)
    return receipts


def _store_coverage(periods: list[Coverage], store: ObservationStore) -> Receipt:
    receipt = Receipt()
    for first in range(0, len(periods), _PERIODS_AT_ONCE):
        receipt = sum(map(store.load_coverage, periods[first : first + _PERIODS_AT_ONCE]), receipt)
        store.join_coverage()
    return receipt


def _stretches(table: Table, frames: list[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """The rows of all files together, so that what two say of one record is settled just once."""
    # Reports of one flare differ in time, so flares are not cut apart.
    is_whole = table in (FLARES, FLARE_REGIONS)
    places: dict[Any, list[tuple[pd.DataFrame, Any]]] = {}
    for frame in frames:
        stretch = frame["time"] * (not is_whole) // _STRETCH
        for number, rows in stretch.groupby(stretch).indices.items():
            places.setdefault(number, []).append((frame, rows))
    for number in sorted(places):
        yield pd.concat([frame.take(rows) for frame, rows in places[number]], ignore_index=True)


def _merged(table: Table, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows without an arrival, one for each record, and the rows with one.

    Where files repeat a record, each value comes from the last that has it.
    """
    has_arrival = rows.reindex(columns=["received_at"])["received_at"].notna()
    assumed, key = rows[~has_arrival], list(table.key)
    repeated = assumed.duplicated(key, keep=False)
    if repeated.any() and table not in (FLARES, FLARE_REGIONS):
        merged = assumed[repeated].replace("", None).groupby(key, as_index=False).last()
        assumed = pd.concat([assumed[~repeated], merged], ignore_index=True)
    return assumed, rows[has_arrival]


def _store_forecasts(tables: list[pd.DataFrame], state: State, progress: Progress) -> Receipt:
    advance = progress("Storing forecasts", len(tables))
    receipt = Receipt()
    for table in tables:
        for issued_at, schedule, forecasts in issues_in(table):
            if issued_at > state.clock():
                receipt += Receipt(future=1)
            else:
                stored = state.forecasts.save(issued_at, forecasts, schedule)
                receipt += Receipt(int(stored), int(not stored))
        advance(1)
    return receipt
