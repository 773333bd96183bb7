"""The flare list as it was known."""

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints
from flared.domain.columns import Columns
from flared.domain.tables import COVERAGE_GRACE
from flared.snapshot.indexes import NEVER, Revisions, compound, split, take, within

# A list that lacks the C flares above this flux would read as a quiet Sun, so it counts as unknown.
_HIGHEST_FLOOR = 1.5e-6


class FlareIndex:
    """Each state of knowledge of each flare, valid from one arrival until the next."""

    def __init__(self, flares: pd.DataFrame, regions: pd.DataFrame) -> None:
        listings = Columns.of(flares, "time", "received_at", "start", "peak", "end", "flux")
        numbers = Columns.of(regions, "time", "received_at", "noaa")
        arrivals = Columns.joined([listings, numbers], "time", "received_at")
        times, ranks = np.unique(arrivals["time"], return_inverse=True)
        rank, since = split(np.unique(compound(ranks, arrivals["received_at"])))
        flare = times[rank]
        until = np.full(len(flare), NEVER)
        until[:-1] = np.where(flare[1:] == flare[:-1], since[1:], NEVER)
        flare_rows, region_rows = (
            Revisions(it["time"], it["received_at"]).rows(flare, since)
            for it in (listings, numbers)
        )
        listed = flare_rows >= 0
        states = listings.rows(flare_rows[listed])
        self._states = states.assign(
            duration=states["end"] - states["start"],
            noaa=take(numbers["noaa"], region_rows[listed], 0),
            since=since[listed],
            until=until[listed],
        ).rows(np.argsort(states["peak"], kind="stable"))

    def recent(self, times: Ints, max_age: int, numbers: Ints | None = None) -> Columns:
        """The flares known at each time: all of them, or those of the region numbered beside it.

        ``sample`` indexes ``times``, and ``age`` is the time since the peak.
        """
        states = self._states
        groups = 0 if numbers is None else numbers
        keys = compound(0 if numbers is None else states["noaa"], states["peak"])
        order = np.argsort(keys, kind="stable")
        sample, place = within(
            keys[order], compound(groups, times - max_age + 1), compound(groups, times)
        )
        state, time = order[place], times[sample]
        known = (states["since"][state] <= time) & (time < states["until"][state])
        state = state[known]
        return Columns(
            sample=sample[known],
            age=time[known] - states["peak"][state],
            **{it: states[it][state] for it in ("flux", "duration", "noaa")},
        )


def covered_seconds(coverage: pd.DataFrame, times: Ints, ages: Ints) -> Floats:
    """Shaped (times, ages): for how many of the last ``age`` seconds flares were known."""
    covered = np.zeros((len(times), len(ages)))
    counted_until = times[:, None] - ages
    for start, end, min_flux, received_at in coverage.to_numpy():
        if min_flux > _HIGHEST_FLOOR:
            continue
        reach = np.where(received_at <= times, np.minimum(end + COVERAGE_GRACE, times), 0)[:, None]
        covered += np.maximum(reach - np.maximum(counted_until, start), 0)
        counted_until = np.maximum(counted_until, reach)
    return covered


def list_floor(coverage: pd.DataFrame, times: Ints) -> Floats:
    floor = np.full(len(times), np.nan)
    for start, end, min_flux, received_at in coverage.to_numpy():
        in_force = (max(start, received_at) <= times) & (times <= end + COVERAGE_GRACE)
        floor = np.fmin(floor, np.where(in_force, min_flux, np.nan))
    return floor
