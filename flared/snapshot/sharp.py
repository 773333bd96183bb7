"""SHARP records as they were known. A patch is one HARP of one series."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.sharp import CADENCE, QUALITY_UNUSABLE, USABLE_LONGITUDE
from flared.domain.times import HOUR
from flared.snapshot.indexes import NONE, Newest, Revisions, compound, take, within
from flared.snapshot.lookback import MAX_SHARP_AGE

# With no good record this recent, the series is stale and gives no patches.
MAX_SERIES_AGE = 18 * HOUR
# How long a patch takes from where its keywords fail to the limb.
LINGER = 36 * HOUR


def patch_ids(nrt: Ints, harp: Ints) -> Ints:
    return harp * 2 + nrt


def record_quality(records: pd.DataFrame) -> tuple[Mask, Mask]:
    """Which records are good measurements, and which of those have keywords that mean something."""
    good = records["quality"].fillna(0).to_numpy(np.int64) & QUALITY_UNUSABLE == 0
    measured = records[["USFLUX", "TOTUSJH", "R_VALUE"]].notna().any(axis=1)
    empty_or_limb = (records["USFLUX"] <= 0) | (records["LON_FWT"].abs() > USABLE_LONGITUDE)
    good &= measured.to_numpy()
    return good, good & ~empty_or_limb.to_numpy()


def _slots(times: Ints) -> Ints:
    # Slots are regular in TAI, and so within a minute of regular in UTC.
    return (times + CADENCE // 2) // CADENCE


class SharpIndex:
    def __init__(self, records: pd.DataFrame) -> None:
        self._records = records
        time, received_at = records["time"].to_numpy(), records["received_at"].to_numpy()
        nrt = records["nrt"].to_numpy()
        patch = patch_ids(nrt, records["harp"].to_numpy())
        good, usable = record_quality(records)
        self._usable = usable
        self._revisions = Revisions(compound(patch, _slots(time)), received_at)
        self._newest = Newest(patch, time, received_at)
        self._newest_usable = Newest(patch[usable], time[usable], received_at[usable])
        self._newest_of_series = Newest(nrt[good], time[good], received_at[good])
        self._lives = pd.Series(time).groupby(patch).agg(["min", "max"])

    def series(self, times: Ints) -> tuple[Ints, Ints]:
        """The series in use at each time (1, 0 or ``NONE``), and the time of its newest record."""
        nrt, definitive = (self._newest_of_series.time(it, times) for it in (1, 0))
        fresh = [times - nrt <= MAX_SERIES_AGE, times - definitive <= MAX_SERIES_AGE]
        return np.select(fresh, [1, 0], NONE), np.select(fresh, [nrt, definitive], 0)

    def patches(self, times: Ints) -> pd.DataFrame:
        """The patches seen lately at each of some ascending times, by their newest records.

        ``behind`` is how far that record lies behind the newest of its series.
        """
        life, issue = within(
            times, self._lives["min"].to_numpy() - HOUR, self._lives["max"].to_numpy() + LINGER
        )
        patch, time = self._lives.index.to_numpy(np.int64)[life], times[issue]
        series, series_newest = self.series(times)
        newest = self._newest.time(patch, time)
        seen = (patch % 2 == series[issue]) & (time - newest <= LINGER)
        issue, patch, time, newest = issue[seen], patch[seen], time[seen], newest[seen]
        rows = self._revisions.rows(compound(patch, _slots(newest)), time)
        columns = {"noaa": "noaa", "latitude": "LAT_FWT", "longitude": "LON_FWT"}
        return pd.DataFrame(
            {
                "issue": issue,
                "nrt": patch % 2,
                "harp": patch // 2,
                "time": newest,
                "behind": series_newest[issue] - newest,
                "usable": self.newest_usable(patch, time) > 0,
                **{name: self._records[it].to_numpy()[rows] for name, it in columns.items()},
            }
        )

    def newest_usable(self, patches: Ints, times: Ints) -> Ints:
        """The time of each patch's newest usable record, or 0 if it has no recent one."""
        newest = self._newest_usable.time(patches, times)
        return np.where(times - newest <= MAX_SHARP_AGE, newest, 0)

    def usable_times(self, patch: int, issued_at: int, oldest: int, cadence: int) -> list[int]:
        """Those of a patch's usable records at multiples of a cadence, newest first."""
        steps = np.arange(issued_at // cadence + 1, oldest // cadence, -1)
        slots = _slots(steps * cadence)
        rows = self._revisions.rows(compound(patch, slots), np.full(len(slots), issued_at))
        rows = rows[rows != NONE]
        return self._records["time"].to_numpy()[rows[self._usable[rows]]].tolist()

    def windows(self, patches: Ints, times: Ints, keywords: Sequence[str], steps: int) -> Floats:
        """Shaped (samples, keywords, steps), each ending at its patch's newest usable record."""
        slots = _slots(self.newest_usable(patches, times))[:, None] + np.arange(1 - steps, 1)
        rows = self._revisions.rows(compound(patches[:, None], slots), times[:, None])
        values = self._records[list(keywords)].to_numpy(np.float32)
        values = np.where(self._usable[:, None], values, np.nan)
        return take(values, rows).transpose(0, 2, 1)
