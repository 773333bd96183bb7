"""One model on a user's own files, by way of a temporary store, so that there is one path."""

import tempfile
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
from flared.sources.files.contents import Contents
from flared.sources.files.conventions import Conventions
from flared.sources.files.reading import read_files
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


def cases(paths: list[Path], conventions: Conventions) -> list[Case]:
    """Text files of keywords each on their own, if that is all there is; else all together."""
    apart = [Case(str(it), read_files([it], conventions)) for it in paths]
    are_texts = all(it.is_file() and it.suffix != ".parquet" for it in paths)
    if are_texts and all(it.table is SHARP for case in apart for it in case.records):
        return apart
    return [Case(" ".join(map(str, paths)), [file for case in apart for file in case.files])]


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
