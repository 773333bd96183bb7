"""What reading a file gives."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from flared.domain.alerts import Alert
from flared.domain.tables import Coverage, Records, Table


class ForeignFileError(ValueError):
    """A file is of no kind that flared imports. In a folder or a tarball, it is passed over."""


@dataclass
class Contents:
    """What one file holds, or a run of SWAN-SF's instances.

    Attributes:
        kind: What it was recognised as. Empty if it was skipped.
        refusal: Why it was skipped.
        is_bad: It was skipped for a fault, and not for being of another kind.
        taken: How its flux scale, time scale and the like were understood.
        notes: How many of its rows were skipped or mended, by reason.
        records: A row may have a ``received_at``.
        forecasts: flared's own, one row for each probability.
        alerts: Each with the time at which it was made.
    """

    path: Path
    kind: str = ""
    refusal: str = ""
    is_bad: bool = False
    file_count: int = 1
    taken: dict[str, str] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)
    records: list[Records] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    forecasts: pd.DataFrame | None = None
    alerts: list[tuple[int, Alert]] = field(default_factory=list)

    def add(self, table: Table, rows: pd.DataFrame) -> None:
        """Keep the rows that have a key."""
        needed = [name for name, dtype in table.dtypes.items() if dtype == "int64"]
        whole = rows.dropna(subset=needed)
        lacking = [it for it in needed if rows[it].isna().any()]
        self.note(len(rows) - len(whole), f"skipped without {' or '.join(lacking)}")
        self.records.append(
            Records(table, table.conform(whole).assign(received_at=whole["received_at"]))
        )

    def note(self, count: int, what: str) -> None:
        if count:
            self.notes[what] += int(count)
