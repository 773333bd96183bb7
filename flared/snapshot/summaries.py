"""SWPC's region summaries as they were known."""

import numpy as np
import pandas as pd

from flared.domain.arrays import Ints
from flared.domain.arrivals import DELAYS
from flared.domain.columns import Columns
from flared.domain.positions import DEGREES_PER_SECOND
from flared.domain.tables import REGIONS
from flared.domain.times import DAY
from flared.snapshot.indexes import NONE, Newest, Revisions, compound, run_starts, take, within

# A daily summary older than this has been missed twice.
MAX_CURRENT_AGE = 2 * DAY

_NUMBERS = "latitude", "longitude", "area", "extent", "spots"
_CLASSES = "mcintosh", "hale"


class SummaryIndex:
    """Spotted regions only, and no drafts: as in the archives that models learn from."""

    def __init__(self, records: pd.DataFrame) -> None:
        listed = Columns.of(records, "noaa", "time", "received_at", *_NUMBERS, *_CLASSES)
        self._records = spotted = listed.rows(~np.isnan(listed["area"]))
        noaa, time = spotted["noaa"], spotted["time"]
        known_at = np.maximum(spotted["received_at"], time + DELAYS[REGIONS])
        self._revisions = Revisions(compound(noaa, time), known_at)
        self._newest = Newest(noaa, time, known_at)
        self._newest_of_all = Newest(np.zeros_like(noaa), time, known_at)

    def newest_time(self, times: Ints) -> Ints:
        """The date of the newest summary known at each time, or 0."""
        return self._newest_of_all.time(0, times)

    def recent(self, times: Ints, max_age: int) -> Columns:
        """Every entry known at each time; ``sample`` indexes ``times``."""
        keys = compound(self._records["noaa"], self._records["time"])
        first = run_starts(keys)
        sample, entry = within(self._records["time"][first], times - max_age, times)
        rows = self._revisions.rows(keys[first][entry], times[sample])
        rows, sample = rows[rows != NONE], sample[rows != NONE]
        return self._described(rows, times[sample]).assign(sample=sample)

    def last(self, numbers: Ints, times: Ints, max_age: int) -> Columns:
        """Each numbered region's newest entry, in order; all missing where there is none."""
        newest = self._newest.time(numbers, times)
        rows = self._revisions.rows(compound(numbers, newest), times)
        return self._described(np.where(times - newest <= max_age, rows, NONE), times)

    def _described(self, rows: Ints, times: Ints) -> Columns:
        """Entries with their ``age``, and their longitude carried forward to ``times``."""
        records = self._records
        entries = Columns(
            noaa=take(records["noaa"], rows, 0),
            age=times - take(records["time"].astype(np.float64), rows),
            **{it: take(records[it], rows) for it in _NUMBERS},
            **{it: take(records[it], rows, "") for it in _CLASSES},
        )
        entries["longitude"] += entries["age"] * DEGREES_PER_SECOND
        return entries
