"""SWPC's region summaries as they were known."""

import numpy as np
import pandas as pd

from flared.domain.arrays import Ints
from flared.domain.arrivals import DELAYS
from flared.domain.tables import REGIONS
from flared.domain.times import DAY
from flared.snapshot.indexes import NONE, Newest, Revisions, compound, take, within

# The Carrington rate as seen from Earth. Differential rotation adds under a degree a day.
DEGREES_PER_SECOND = 360 / (27.2753 * DAY)

# A daily summary older than this has been missed twice.
MAX_CURRENT_AGE = 2 * DAY


class SummaryIndex:
    """Spotted regions only, and no drafts: as in the archives that models learn from."""

    def __init__(self, records: pd.DataFrame) -> None:
        self._records = spotted = records.dropna(subset="area")
        noaa, time = spotted["noaa"].to_numpy(), spotted["time"].to_numpy()
        known_at = np.maximum(spotted["received_at"].to_numpy(), time + DELAYS[REGIONS])
        self._revisions = Revisions(compound(noaa, time), known_at)
        self._newest = Newest(noaa, time, known_at)
        self._newest_of_all = Newest(np.zeros_like(noaa), time, known_at)

    def newest_time(self, times: Ints) -> Ints:
        """The date of the newest summary known at each time, or 0."""
        return self._newest_of_all.time(0, times)

    def recent(self, times: Ints, max_age: int) -> pd.DataFrame:
        """Every entry known at each time; ``sample`` indexes ``times``."""
        entries = self._records.drop_duplicates(["time", "noaa"])
        sample, entry = within(entries["time"].to_numpy(), times - max_age, times)
        keys = compound(entries["noaa"], entries["time"])[entry]
        rows = self._revisions.rows(keys, times[sample])
        return self._described(rows, times[sample]).assign(sample=sample)[rows != NONE]

    def last(self, numbers: Ints, times: Ints, max_age: int) -> pd.DataFrame:
        """Each numbered region's newest entry, in order; all missing where there is none."""
        newest = self._newest.time(numbers, times)
        rows = self._revisions.rows(compound(numbers, newest), times)
        return self._described(np.where(times - newest <= max_age, rows, NONE), times)

    def _described(self, rows: Ints, times: Ints) -> pd.DataFrame:
        """Entries with their ``age``, and their longitude carried forward to ``times``."""
        records = self._records
        age = times - take(records["time"].to_numpy(np.float64), rows)
        numbers = ("latitude", "longitude", "area", "extent", "spots")
        columns = {
            "noaa": take(records["noaa"].to_numpy(), rows, 0),
            "age": age,
            **{it: take(records[it].to_numpy(), rows) for it in numbers},
            **{
                it: pd.Series(take(records[it].to_numpy(), rows, ""), dtype=object)
                for it in ("mcintosh", "hale")
            },
        }
        columns["longitude"] = columns["longitude"] + age * DEGREES_PER_SECOND
        return pd.DataFrame(columns)
