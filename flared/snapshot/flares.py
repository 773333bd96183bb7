"""The flare list as it was known."""

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints
from flared.domain.tables import COVERAGE_GRACE
from flared.snapshot.indexes import NEVER, Revisions, compound, take, within

# A list that lacks the C flares above this flux would read as a quiet Sun, so it counts as unknown.
_HIGHEST_FLOOR = 1.5e-6


class FlareIndex:
    """Each state of knowledge of each flare, valid from one arrival until the next."""

    def __init__(self, flares: pd.DataFrame, regions: pd.DataFrame) -> None:
        key = ["time", "received_at"]
        arrivals = np.unique(np.concatenate([flares[key], regions[key]]), axis=0)
        flare, since = arrivals.T
        until = np.full(len(flare), NEVER)
        until[:-1] = np.where(flare[1:] == flare[:-1], since[1:], NEVER)
        flare_rows, region_rows = (
            Revisions(it["time"].to_numpy(), it["received_at"].to_numpy()).rows(flare, since)
            for it in (flares, regions)
        )
        listed = flare_rows >= 0
        states = flares.iloc[flare_rows[listed]][["start", "peak", "end", "flux"]].assign(
            noaa=take(regions["noaa"].to_numpy(), region_rows[listed], 0),
            since=since[listed],
            until=until[listed],
        )
        self._states = states.sort_values("peak", kind="stable", ignore_index=True)

    def recent(self, times: Ints, max_age: int, numbers: Ints | None = None) -> pd.DataFrame:
        """The flares known at each time: all of them, or those of the region numbered beside it.

        ``sample`` indexes ``times``, and ``age`` is the time since the peak.
        """
        peak, since, until = (self._states[it].to_numpy() for it in ("peak", "since", "until"))
        groups = 0 if numbers is None else numbers
        keys = compound(0 if numbers is None else self._states["noaa"], peak)
        order = np.argsort(keys, kind="stable")
        sample, place = within(
            keys[order], compound(groups, times - max_age + 1), compound(groups, times)
        )
        state, time = order[place], times[sample]
        known = (since[state] <= time) & (time < until[state])
        state = state[known]
        return pd.DataFrame(
            {
                "sample": sample[known],
                "age": time[known] - peak[state],
                "flux": self._states["flux"].to_numpy()[state],
                "duration": (self._states["end"] - self._states["start"]).to_numpy()[state],
                "noaa": self._states["noaa"].to_numpy()[state],
            },
            copy=False,
        )


def covered_seconds(coverage: pd.DataFrame, times: Ints, ages: Ints) -> Floats:
    """Shaped (times, ages): for how many of the last ``age`` seconds flares were known."""
    covered = np.zeros((len(times), len(ages)))
    counted_until = times[:, None] - ages
    usable = coverage[coverage["min_flux"] <= _HIGHEST_FLOOR]
    for start, end, received_at in usable[["start", "end", "received_at"]].to_numpy():
        reach = np.where(received_at <= times, np.minimum(end + COVERAGE_GRACE, times), 0)[:, None]
        covered += np.maximum(reach - np.maximum(counted_until, start), 0)
        counted_until = np.maximum(counted_until, reach)
    return covered


def list_floor(coverage: pd.DataFrame, times: Ints) -> Floats:
    floor = np.full(len(times), np.nan)
    for start, end, min_flux, received_at in coverage.itertuples(index=False):
        in_force = (max(start, received_at) <= times) & (times <= end + COVERAGE_GRACE)
        floor = np.fmin(floor, np.where(in_force, min_flux, np.nan))
    return floor
