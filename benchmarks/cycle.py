"""A live cycle of the default models, beside the same through pandas, scikit-learn and aeon."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.harness.cases import Bench, Case, Race
from benchmarks.system.live import LiveCycle, SetClock
from benchmarks.system.sun import crowded_sun, week_store
from benchmarks.system.usual_cycle import DISK, UsualCycle
from flared.domain.times import parse_time
from flared.store.state import State

_NOW = parse_time("2026-04-20T12:03Z")


def cases(bench: Bench) -> Iterator[Case]:
    for regions in bench.sizes(30, 7, quick=3):
        with TemporaryDirectory() as folder:
            yield _race(bench, Path(folder), regions)


def _race(bench: Bench, folder: Path, regions: int) -> Race:
    clock = SetClock(_NOW)
    state = week_store(folder, crowded_sun(_NOW, regions), clock)
    ours = LiveCycle(state, clock, bench)
    theirs = UsualCycle(state.database.path, ours.settings.forecast.targets)
    # Each run is a second later than the last, so that it has forecasts to store.
    our_times, their_times = count(_NOW), count(_NOW)
    return Race(
        work="A live cycle, store included",
        size=f"{regions} simulated regions",
        baseline="pandas, scikit-learn and aeon",
        ours=lambda: ours(next(our_times)),
        theirs=lambda: theirs(next(their_times)),
        check=lambda now, rows: pd.testing.assert_series_equal(
            _stored(state, now), rows.sort_index(), check_index_type=False, rtol=0, atol=1e-4
        ),
        target=10 if regions == 30 else None,
    )


def _stored(state: State, now: int) -> pd.Series:
    rows = {
        (forecasts.model, (*outlook.noaa, DISK)[0], str(flare_class), str(window)): probability
        for forecasts in state.forecasts.between(now, now)
        for outlook in forecasts.outlooks()
        for (flare_class, window), probability in outlook.probabilities.items()
    }
    names = ["model", "noaa", "class", "window"]
    return pd.Series(rows, name="probability").rename_axis(names).sort_index()
