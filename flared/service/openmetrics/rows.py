"""Forecast rows from the store or from a replay, one Prometheus block at a time."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from flared.domain.errors import DataError
from flared.domain.joining import joined
from flared.domain.rows import ROW_SCHEMA, row_table
from flared.domain.times import DAY, HOUR
from flared.store.forecasts import ForecastStore

# The longest block that promtool makes under a month. It reads its whole input again for each
# block, so a file that fills exactly one keeps loading linear.
BLOCK = 486 * HOUR

_TIMES = ("issued_at", "start", "end")
_COLUMNS = [it for it in ROW_SCHEMA.names if it not in ("basis", "drivers")]
_REQUIRED = [it for it in _COLUMNS if it not in ("harp", "noaa")]


def stored_rows(store: ForecastStore, first: int, last: int) -> pa.Table:
    tables = [ROW_SCHEMA.empty_table().select(_COLUMNS)]
    for day in range(first, last + 1, DAY):
        batches = sorted(store.between(day, min(day + DAY - 1, last)), key=lambda it: it.model)
        tables += [row_table(it).select(_COLUMNS) for it in joined(batches)]
    return _in_seconds(pa.concat_tables(tables))


def replayed_rows(path: Path, first: int, last: int) -> Iterator[pa.Table]:
    """The rows of each block that has any."""
    try:
        for _, parts in groupby(_parts(path, first, last), lambda it: it[0]):
            yield pa.concat_tables(part for _, part in parts)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise DataError(f"cannot read {path} as the output of flared replay: {error}") from error


def _parts(path: Path, first: int, last: int) -> Iterator[tuple[int, pa.Table]]:
    options = pyarrow.csv.ConvertOptions(column_types=ROW_SCHEMA, include_columns=_COLUMNS)
    reached = 0
    for batch in pyarrow.csv.open_csv(path, convert_options=options):
        rows = _in_seconds(pa.Table.from_batches([batch]))
        _check(rows, reached)
        times = rows["issued_at"].to_numpy()
        reached = times.max(initial=reached)
        wanted = (first <= times) & (times <= last)
        for block in np.unique(times[wanted] // BLOCK).tolist():
            yield block, rows.filter(wanted & (times // BLOCK == block))


def _check(rows: pa.Table, reached: int) -> None:
    if missing := [it for it in _REQUIRED if rows[it].null_count]:
        raise ValueError(f"a row has no {missing[0]}")
    if (np.diff(rows["issued_at"].to_numpy(), prepend=reached) < 0).any():
        raise ValueError("its rows are not in order of issue time")
    probability = rows["probability"].to_numpy()
    if not ((probability >= 0) & (probability <= 1)).all():
        raise ValueError("a probability is not between 0 and 1")


def _in_seconds(rows: pa.Table) -> pa.Table:
    for name in _TIMES:
        seconds = pc.cast(rows[name], pa.timestamp("s", "UTC")).cast(pa.int64())
        rows = rows.set_column(rows.column_names.index(name), name, seconds)
    return rows.combine_chunks()
