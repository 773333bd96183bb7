"""From the store into a new folder in the archive layout."""

import heapq
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Literal, get_args

import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet

from flared.domain.errors import DataError
from flared.domain.forecasts import Forecasts
from flared.domain.progress import Progress, silent
from flared.domain.tables import FLUX, SHARP, Table
from flared.domain.times import format_time
from flared.sources.files import issued
from flared.sources.files.archive import ARCHIVED, archived_tables, coverage_table
from flared.store.forecasts import Schedule
from flared.store.observations import END_OF_TIME, ObservationStore
from flared.store.state import State

Format = Literal["parquet", "csv"]

_COVERAGE = "flare_coverage.csv"


def export(
    state: State, folder: Path, issued_as: Format = "parquet", progress: Progress = silent
) -> dict[str, int]:
    """Write one moment of the store, whole or not at all. Return how many rows each file has."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise DataError(f"{folder} is not an empty folder; export never overwrites anything")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
            with state.database.reading():
                counts = _write_all(state, Path(scratch), issued_as, progress)
            for part in sorted(Path(scratch).iterdir(), key=lambda it: it.name == _COVERAGE):
                part.rename(folder / part.name)
    except OSError as error:
        raise DataError(f"cannot write to {folder}: {error.strerror or error}") from error
    return counts


def _write_all(state: State, folder: Path, suffix: Format, progress: Progress) -> dict[str, int]:
    counts = {}
    advance = progress("Exporting observations", 2)
    for name, frame in _observations(state.observations):
        if len(frame):
            counts[name] = _write(
                folder / name, [pa.Table.from_pandas(frame, preserve_index=False)]
            )
    if len(periods := coverage_table(state.observations.coverage())):
        periods.to_csv(folder / _COVERAGE, index=False, date_format="%Y-%m-%dT%H:%M:%SZ")
        counts[_COVERAGE] = len(periods)
    advance(1)
    for month, issues in groupby(_issues(state), key=lambda it: it[0][:7]):
        days = groupby(issues, key=lambda it: it[0][:10])
        tables = (issued.forecast_table(it[1:] for it in day) for _, day in days)
        name = f"forecasts/{month}.{suffix}"
        counts[name] = _write(folder / name, tables)
    if len(alerts := issued.alert_table(state.alerts.messages())):
        counts[f"alerts.{suffix}"] = _write(folder / f"alerts.{suffix}", [alerts])
    advance(1)
    return counts


def _observations(store: ObservationStore) -> Iterator[tuple[str, pd.DataFrame]]:
    """The latest revision of each record in the layout's own places, and the rest apart."""
    for name, table in ARCHIVED.items():
        years = _years(store, table) if table in (SHARP, FLUX) else [("", 0, END_OF_TIME)]
        for year, since, until in years:
            latest, others = archived_tables(store, table, since, until)
            yield f"{name}{year}.parquet", latest
            for other, rows in others.items():
                yield f"revisions/{name if other is table else other.name}{year}.parquet", rows


def _years(store: ObservationStore, table: Table) -> Iterator[tuple[str, int, int]]:
    """Each year with records, as a part of a path, with its first and last second."""
    until = END_OF_TIME
    while (newest := store.newest(table, until)) is not None:
        year = format_time(newest)[:4]
        since = int(pd.Timestamp(year, tz="UTC").timestamp())
        yield f"/{year}", since, until
        until = since - 1


def _issues(state: State) -> Iterator[tuple[str, Schedule, Forecasts]]:
    """Every forecast that answered something, with its issue time, oldest first."""

    def on(schedule: Schedule) -> Iterator[tuple[str, Schedule, Forecasts]]:
        for forecasts in state.forecasts.between(0, END_OF_TIME, schedule):
            if len(forecasts.samples):
                yield format_time(int(forecasts.samples["issued_at"].iloc[0])), schedule, forecasts

    return heapq.merge(*map(on, get_args(Schedule)), key=lambda it: it[0])


def _write(path: Path, tables: Iterable[pa.Table]) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    is_csv = path.suffix == ".csv"
    parts = map(_guarded, tables) if is_csv else iter(tables)
    first = next(parts)
    open_writer = pyarrow.csv.CSVWriter if is_csv else pyarrow.parquet.ParquetWriter
    count = 0
    with open_writer(path, first.schema) as writer:
        for table in chain([first], parts):
            writer.write_table(table)
            count += len(table)
    return count


def _guarded(table: pa.Table) -> pa.Table:
    columns = [
        pyarrow.compute.replace_substring_regex(it, issued.LIKE_A_FORMULA, r"'\1")
        if it.type == pa.string()
        else it
        for it in table.columns
    ]
    return pa.table(columns, schema=table.schema)
