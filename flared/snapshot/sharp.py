"""SHARP records as they were known. A patch is one HARP of one series."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.columns import Columns
from flared.domain.sharp import CADENCE, QUALITY_UNUSABLE, USABLE_LONGITUDE
from flared.domain.times import HOUR
from flared.snapshot.indexes import (
    NONE,
    Newest,
    Revisions,
    compound,
    run_ends,
    run_starts,
    split,
    take,
    within,
)
from flared.snapshot.lookback import MAX_SHARP_AGE

# With no good record this recent, the series is stale and gives no patches.
MAX_SERIES_AGE = 18 * HOUR
# How long a patch takes from where its keywords fail to the limb.
LINGER = 36 * HOUR


def patch_ids(nrt: Ints, harp: Ints) -> Ints:
    return harp * 2 + nrt


def record_quality(records: pd.DataFrame) -> tuple[Mask, Mask]:
    """Which records are good measurements, and which of those have keywords that mean something."""
    flags, flux, helicity, r_value, longitude = (
        records[it].to_numpy(np.float64)
        for it in ("quality", "USFLUX", "TOTUSJH", "R_VALUE", "LON_FWT")
    )
    good = np.nan_to_num(flags).astype(np.int64) & QUALITY_UNUSABLE == 0
    good &= ~np.isnan([flux, helicity, r_value]).all(axis=0)
    return good, good & ~((flux <= 0) | (np.abs(longitude) > USABLE_LONGITUDE))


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
        owners, dates = split(np.sort(compound(patch, time)))
        first, last = run_starts(owners), run_ends(owners)
        self._lives = Columns(patch=owners[first], first=dates[first], last=dates[last])
        self._keywords: dict[str, Floats] = {}

    def series(self, times: Ints) -> tuple[Ints, Ints]:
        """The series in use at each time (1, 0 or ``NONE``), and the time of its newest record."""
        nrt, definitive = (self._newest_of_series.time(it, times) for it in (1, 0))
        fresh = [times - nrt <= MAX_SERIES_AGE, times - definitive <= MAX_SERIES_AGE]
        return np.select(fresh, [1, 0], NONE), np.select(fresh, [nrt, definitive], 0)

    def patches(self, times: Ints) -> Columns:
        """The patches seen lately at each of some ascending times, by their newest records.

        ``behind`` is how far that record lies behind the newest of its series.
        """
        life, issue = within(times, self._lives["first"] - HOUR, self._lives["last"] + LINGER)
        patch, time = self._lives["patch"][life], times[issue]
        series, series_newest = self.series(times)
        newest = self._newest.time(patch, time)
        seen = (patch % 2 == series[issue]) & (time - newest <= LINGER)
        issue, patch, time, newest = issue[seen], patch[seen], time[seen], newest[seen]
        rows = self._revisions.rows(compound(patch, _slots(newest)), time)
        records = Columns.of(self._records, "noaa", "LAT_FWT", "LON_FWT").rows(rows)
        return Columns(
            issue=issue,
            nrt=patch % 2,
            harp=patch // 2,
            time=newest,
            behind=series_newest[issue] - newest,
            usable=self.newest_usable(patch, time) > 0,
            noaa=records["noaa"],
            latitude=records["LAT_FWT"].astype(np.float64),
            longitude=records["LON_FWT"].astype(np.float64),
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
        values = np.stack([self._keyword(it) for it in keywords], axis=1)
        return take(values, rows).transpose(0, 2, 1)

    def _keyword(self, name: str) -> Floats:
        if name not in self._keywords:
            values = self._records[name].to_numpy(np.float32)
            self._keywords[name] = np.where(self._usable, values, np.nan)
        return self._keywords[name]
