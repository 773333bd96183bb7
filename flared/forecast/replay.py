"""What would have been issued at past times, from what had arrived by each."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.csv

from flared.domain.arrays import Ints
from flared.domain.errors import DataError, ModelError
from flared.domain.progress import Progress, silent
from flared.domain.rows import ROW_SCHEMA, row_table
from flared.domain.targets import Targets
from flared.domain.times import format_time
from flared.forecast.batches import snapshots
from flared.forecast.issuing import issue
from flared.plugin.models import Model
from flared.store.observations import ObservationStore

log = logging.getLogger(__name__)


def replay(
    store: ObservationStore,
    models: Mapping[str, Model],
    times: Ints,
    targets: Targets,
    progress: Progress = silent,
    dispensable: Collection[str] = (),
) -> Iterator[pa.Table]:
    """Forecast rows in order of issue time, a batch at a time. It only reads the store.

    A ``dispensable`` model that fails is left out from there on.
    """
    models = dict(models)
    for snapshot in snapshots(store, times, progress("Replaying", len(times))):
        tables = [ROW_SCHEMA.empty_table()]
        for name, model in list(models.items()):
            try:
                tables.append(row_table(issue(name, model, snapshot, targets)))
            except ModelError as error:
                if name not in dispensable:
                    raise ModelError(f"model {name} failed: {error}") from error
                since = format_time(snapshot.issue_times[0])
                log.warning("model %s failed, and has no rows from %s on: %s", name, since, error)
                del models[name]
        yield pa.concat_tables(tables).sort_by("issued_at")


def write_csv(tables: Iterator[pa.Table], path: Path) -> int:
    """Write forecast rows; return how many. An existing file stays until the new one is whole."""
    count = 0
    try:
        with _replacing(path) as file:
            file.write(f"{','.join(ROW_SCHEMA.names)}\n".encode())
            for table in tables:
                pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False))
                count += len(table)
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror or error}") from error
    return count


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced.
        with path.open("wb") as file:
            yield file
        return
    # A link must stay one: /dev/stdout is a link, to a file when the output is redirected.
    target = path.resolve()
    staged = target.with_name(f".{target.name}.part")
    try:
        with staged.open("wb") as file:
            yield file
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)
