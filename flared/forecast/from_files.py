"""One model on a user's own files, by way of a temporary store, so that there is one path."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from flared.domain.errors import DataError
from flared.domain.forecasts import Forecasts
from flared.domain.tables import REGIONS, SHARP, Records
from flared.domain.targets import Targets
from flared.domain.times import HOUR, MINUTE
from flared.forecast.issuing import issue
from flared.plugin.models import Model
from flared.snapshot.lookback import LOOKBACK
from flared.snapshot.snapshot import Snapshot
from flared.sources.files.archive import Contents, archive_files, read_archive_file
from flared.sources.files.keywords import read_keyword_file
from flared.store.state import State

# A summary counts from half an hour after its date.
_ALL_IN = HOUR // 2


@dataclass(frozen=True)
class Case:
    """Files that make one forecast."""

    label: str
    files: list[Contents]

    @property
    def records(self) -> list[Records]:
        """Those that a model can read."""
        every = [it for file in self.files for it in file.records]
        return [it for it in every if it.table in LOOKBACK and len(it.rows)]

    @property
    def is_one_patch(self) -> bool:
        harps = {harp for it in self.records if it.table is SHARP for harp in it.rows["harp"]}
        return len(harps) == 1 and all(it.table is SHARP for it in self.records)

    def just_after(self) -> int:
        """A minute after its newest record."""
        if not self.records:
            raise DataError(f"{self.label} holds no observations")
        waits = [_ALL_IN if it.table is REGIONS else 0 for it in self.records]
        return MINUTE + max(
            int(it.rows["time"].max()) + wait for it, wait in zip(self.records, waits, strict=True)
        )


def cases(paths: list[Path]) -> Iterator[Case]:
    """Each file of keywords on its own, then all that is in the archive layout together."""
    archives = [
        it
        for it in paths
        if it.is_dir() or it.suffix == ".parquet" or it.name == "flare_coverage.csv"
    ]
    for path in paths:
        if path not in archives:
            yield Case(str(path), [read_keyword_file(path)])
    if archives:
        files = [read_archive_file(file) for it in archives for file in archive_files(it)]
        yield Case(" ".join(map(str, archives)), files)


def predict(name: str, model: Model, case: Case, targets: Targets, at: int | None) -> Forecasts:
    """At a time, from what would have arrived by then; without one, from every record."""
    issued_at = case.just_after() if at is None else at
    with tempfile.TemporaryDirectory(prefix="flared-") as scratch:
        state = State(Path(scratch), lambda: issued_at + 1)
        for records in case.records:
            rows = records.rows[records.rows["time"] >= issued_at - LOOKBACK[records.table]]
            if at is None:
                rows = rows.assign(received_at=rows["time"])
            state.observations.load(Records(records.table, rows))
        for coverage in (it for file in case.files for it in file.coverage):
            state.observations.load_coverage(coverage)
        snapshot = Snapshot(state.observations.history(issued_at, issued_at), [issued_at])
        state.database.close()
    forecasts = issue(name, model, snapshot, targets)
    # One patch says nothing of the rest of the disk.
    kept = ((forecasts.samples["scope"] == "region") | (not case.is_one_patch)).to_numpy()
    samples = forecasts.samples[kept].reset_index(drop=True)
    return replace(forecasts, samples=samples, probability=forecasts.probability[kept])
