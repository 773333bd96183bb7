"""What would have been issued at past times, from what had arrived by each."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from flared.domain.arrays import Ints
from flared.domain.errors import DataError, ModelError
from flared.domain.progress import Progress, silent
from flared.domain.rows import ROW_SCHEMA, row_table
from flared.domain.targets import Targets
from flared.forecast.batches import snapshots
from flared.forecast.issuing import issue
from flared.plugin.models import Model
from flared.store.observations import ObservationStore


def replay(
    store: ObservationStore,
    models: Mapping[str, Model],
    times: Ints,
    targets: Targets,
    progress: Progress = silent,
) -> Iterator[pa.Table]:
    """Forecast rows in order of issue time, a batch at a time. It only reads the store."""
    for snapshot in snapshots(store, times, progress("Replaying", len(times))):
        tables = []
        for name, model in models.items():
            try:
                tables.append(row_table(issue(name, model, snapshot, targets)))
            except ModelError as error:
                raise ModelError(f"model {name} failed: {error}") from error
        yield pa.concat_tables(tables).sort_by("issued_at")


def write_csv(tables: Iterator[pa.Table], path: Path) -> int:
    """Write forecast rows; return how many. An existing file stays until the new one is whole."""
    # A pipe or a device cannot be replaced.
    staged = path if path.exists() and not path.is_file() else path.with_name(f".{path.name}.part")
    count = 0
    try:
        with staged.open("wb") as file:
            file.write(f"{','.join(ROW_SCHEMA.names)}\n".encode())
            for table in tables:
                pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False))
                count += len(table)
        if staged != path:
            staged.replace(path)
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if staged != path:
            staged.unlink(missing_ok=True)
    return count
