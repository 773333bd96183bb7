"""A model's whole view of the Sun."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.columns import Columns
from flared.domain.errors import ModelError
from flared.domain.forecasts import SAMPLE_COLUMNS
from flared.domain.history import History
from flared.domain.magnetograms import MAX_IMAGE_AGE, Frames, ImageNeed
from flared.domain.sharp import CADENCE, KEYWORDS
from flared.domain.times import MINUTE, format_duration
from flared.snapshot import lookback
from flared.snapshot.flares import FlareIndex, covered_seconds, list_floor
from flared.snapshot.flux import Band, FluxIndex
from flared.snapshot.images import ImageFolder
from flared.snapshot.indexes import NONE
from flared.snapshot.regions import find_regions
from flared.snapshot.sharp import SharpIndex, patch_ids
from flared.snapshot.summaries import MAX_CURRENT_AGE, SummaryIndex


class Snapshot:
    """What had been received by each of a batch of ascending issue times, and nothing later.

    A live cycle is a batch of one. Times are Unix seconds, ages are seconds, fluxes are W/m² on the
    true scale, longitudes are degrees west of the central meridian, and what is unknown is NaN.
    """

    def __init__(self, history: History, issue_times: ArrayLike) -> None:
        self.issue_times: Ints = np.asarray(issue_times, np.int64)
        self._history = history

    def __reduce__(self) -> tuple[object, ...]:
        # Without the indexes, which another thread may be building.
        return Snapshot, (self._history, self.issue_times)

    @cached_property
    def disks(self) -> pd.DataFrame:
        """One sample for each issue time, with the same columns as ``regions``."""
        count = len(self.issue_times)
        return Columns(
            issued_at=self.issue_times.copy(),
            scope=np.full(count, "disk", object),
            **{it: np.zeros(count, np.int64) for it in ("nrt", "harp")},
            noaa=np.full(count, "", object),
            **{it: np.full(count, np.nan) for it in ("latitude", "longitude")},
        ).frame()

    @cached_property
    def regions(self) -> pd.DataFrame:
        """One sample for each region at each issue time.

        ``harp`` is 0 for a region without a SHARP patch, and ``noaa`` is empty for a patch without
        a number.
        """
        found = self._found[0]
        place = {it: found[it].round(1) for it in ("latitude", "longitude")}
        scope = np.full(found.size, "region", object)
        found = found.assign(issued_at=self._region_times, scope=scope, **place)
        return Columns({it: found[it].copy() for it in SAMPLE_COLUMNS}).frame()

    @cached_property
    def region_issues(self) -> Ints:
        """For each region, the index of its issue time."""
        return self._found[0]["issue"]

    def has_sharp(self) -> Mask:
        """For each issue time, whether SHARP data were arriving."""
        return np.asarray(self._sharp.series(self.issue_times)[0] != NONE)

    def has_summary(self) -> Mask:
        """For each issue time, whether there was a current region summary."""
        return self.issue_times - self._summaries.newest_time(self.issue_times) <= MAX_CURRENT_AGE

    def sharp(self, keywords: Sequence[str], steps: int = 1) -> Floats:
        """Shaped (regions, keywords, steps), 12 minutes apart, up to each newest usable record.

        Records of bad quality, of empty patches and from beyond 70° are gaps.
        """
        if unknown := sorted(set(keywords) - set(KEYWORDS)):
            raise ModelError(f"{unknown[0]} is not a SHARP keyword; use {', '.join(KEYWORDS)}")
        _check_reach("SHARP data", steps * CADENCE, lookback.MAX_SHARP_WINDOW)
        return self._sharp.windows(self._patches, self._region_times, keywords, steps)

    def sharp_age(self) -> Floats:
        """For each region, the age of the last step of ``sharp``."""
        newest = self._sharp.newest_usable(self._patches, self._region_times)
        return np.where(newest > 0, self._region_times - newest, np.nan)

    def riskiest(self, need: ImageNeed) -> Ints:
        """The regions that a need covers, as indexes: at each issue time, the riskiest first.

        They are ranked by current helicity, the SHARP keyword that alone predicts flares best.
        """
        helicity = self.sharp(["TOTUSJH"])[:, 0, 0]
        in_view = self.regions["longitude"].abs().to_numpy() <= need.max_longitude
        order = np.lexsort((-helicity, self.region_issues))
        order = order[(in_view & np.isfinite(helicity))[order]]
        issues = self.region_issues[order]
        return order[np.arange(len(order)) - np.searchsorted(issues, issues) < need.regions]

    def image_times(self, need: ImageNeed) -> Iterator[tuple[int, list[int]]]:
        """For each of the riskiest regions, its index and the times at which it has good images.

        They lie on the need's cadence, newest first, and are all that ``sequences`` could use.
        """
        patches = self._patches
        for region in self.riskiest(need).tolist():
            issued_at = int(self._region_times[region])
            oldest = issued_at - MAX_IMAGE_AGE - need.frames * need.cadence
            times = self._sharp.usable_times(patches[region], issued_at, oldest, need.cadence)
            if times and need.is_recent(times[0], issued_at):
                yield region, times

    def sequences(self, need: ImageNeed) -> Iterator[tuple[int, Frames]]:
        """For each of the riskiest regions with a recent image, its index and its frames."""
        if not self._history.images:
            return
        folder = ImageFolder(self._history.images)
        for region, times in self.image_times(need):
            if frames := folder.sequence(self.regions.iloc[region], times, need):
                yield region, frames

    def flux(self, steps: int, cadence: int = MINUTE, band: Band = "long") -> Floats:
        """Shaped (issue times, steps): mean X-ray flux in bins of ``cadence``, newest last."""
        if cadence % MINUTE or not MINUTE <= cadence <= 360 * MINUTE:
            raise ModelError("the cadence of flux must be whole minutes, from 1m to 6h")
        _check_reach("flux", steps * cadence, lookback.MAX_FLUX_WINDOW)
        return self._flux.means(self.issue_times, band, steps, cadence)

    def flares(self, max_age: int) -> pd.DataFrame:
        """Columns ``sample`` (an issue time's index), ``age``, ``flux``, ``duration`` and ``noaa``.

        ``age`` is the time since the peak, and ``noaa`` is 0 for a flare without a region.
        """
        _check_reach("flares", max_age, lookback.MAX_FLARE_AGE)
        return self._flares.recent(self.issue_times, max_age).frame()

    def region_flares(self, max_age: int) -> pd.DataFrame:
        """As ``flares``, for each region: ``sample`` is the region's index."""
        _check_reach("flares", max_age, lookback.MAX_FLARE_AGE)
        region, noaa = self._members
        flares = self._flares.recent(self._region_times[region], max_age, noaa)
        return flares.assign(sample=region[flares["sample"]]).frame()

    def flare_coverage(self, ages: ArrayLike) -> Floats:
        """Shaped (issue times, ages): for how many of the last ``age`` seconds flares are known."""
        ages = np.asarray(ages, np.int64)
        _check_reach("flares", int(ages.max()), lookback.MAX_FLARE_AGE)
        return covered_seconds(self._history.coverage, self.issue_times, ages)

    def flare_list_floor(self) -> Floats:
        """For each issue time, the flux down to which the flare list is complete."""
        return list_floor(self._history.coverage, self.issue_times)

    def summaries(self, max_age: int = MAX_CURRENT_AGE) -> pd.DataFrame:
        """Every entry in SWPC's recent summaries of spotted regions.

        Columns: ``sample`` (an issue time's index), ``noaa``, ``age``, ``latitude``, ``longitude``
        (carried forward to the issue time), ``area``, ``extent``, ``spots``, ``mcintosh`` and
        ``hale``.
        """
        _check_reach("region summaries", max_age, lookback.MAX_SUMMARY_AGE)
        return self._summaries.recent(self.issue_times, max_age).frame()

    def region_summaries(self, earlier: int = 0) -> pd.DataFrame:
        """As ``summaries``: the newest entry for each of a region's numbers.

        ``sample`` is the region's index. With ``earlier``, it is the entry known that long before.
        """
        _check_reach("region summaries", earlier + MAX_CURRENT_AGE, lookback.MAX_SUMMARY_AGE)
        region, noaa = self._members
        entries = self._summaries.last(noaa, self._region_times[region] - earlier, MAX_CURRENT_AGE)
        return entries.assign(sample=region).rows(~np.isnan(entries["age"])).frame()

    @cached_property
    def _sharp(self) -> SharpIndex:
        return SharpIndex(self._history.sharp)

    @cached_property
    def _flux(self) -> FluxIndex:
        return FluxIndex(self._history.flux)

    @cached_property
    def _flares(self) -> FlareIndex:
        return FlareIndex(self._history.flares, self._history.flare_regions)

    @cached_property
    def _summaries(self) -> SummaryIndex:
        return SummaryIndex(self._history.regions)

    @cached_property
    def _found(self) -> tuple[Columns, Columns]:
        return find_regions(self.issue_times, self._sharp, self._flares, self._summaries)

    @property
    def _members(self) -> tuple[Ints, Ints]:
        return self._found[1]["region"], self._found[1]["noaa"]

    @property
    def _region_times(self) -> Ints:
        return self.issue_times[self.region_issues]

    @property
    def _patches(self) -> Ints:
        return patch_ids(self._found[0]["nrt"], self._found[0]["harp"])


def _check_reach(what: str, asked: int, limit: int) -> None:
    if asked > limit:
        raise ModelError(
            f"a snapshot holds {format_duration(limit)} of {what}, not {format_duration(asked)}"
        )
