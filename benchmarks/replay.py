"""``flared replay`` on real history, beside the live cycle in a loop."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness.cases import Bench, Case, Figure, Race
from benchmarks.system.commands import Flared, cut_archive
from benchmarks.system.live import LiveCycle, SetClock
from flared.domain.rows import ROW_SCHEMA, row_table
from flared.domain.times import HOUR, format_time, parse_time
from flared.store.state import State

_YEAR = "2013-01-01", "2013-12-31T23:00"
_MONTH = "2010-11-01", "2010-11-30T23:00"
_SAMPLED_HOURS = 60


def cases(bench: Bench) -> Iterator[Case]:
    for period in bench.sizes(_YEAR, _MONTH, quick=("2013-10-24", "2013-10-24T18:00")):
        with TemporaryDirectory() as folder:
            yield from _replay(bench, Path(folder), period)


def _replay(bench: Bench, folder: Path, period: tuple[str, str]) -> Iterator[Case]:
    flared, output = Flared(folder / "state", bench), folder / "replay.csv"
    took = [flared.run("import", cut_archive(bench.archive, folder / "archive", *period))]
    hours = np.arange(parse_time(period[0]), parse_time(period[1]) + 1, HOUR)
    first, *sample = np.sort(
        np.random.default_rng(0).permutation(hours)[: 1 + (3 if bench.quick else _SAMPLED_HOURS)]
    ).tolist()
    clock = SetClock(first)
    state = State(flared.state_dir, clock)
    cycle = LiveCycle(state, clock, bench)
    cycle(first)
    options = "--from", period[0], "--to", period[1], "--every", "1h", "--output", output
    yield Race(
        work="Hourly replay, by the command",
        size=f"{len(hours):,} hours of {period[0][:4]}",
        baseline=f"the live cycle in a loop, scaled from {len(sample)} hours",
        ours=lambda: took.append(flared.run("replay", *options)),
        theirs=lambda: list(map(cycle, sample)),
        check=lambda *_: _compare(output, state, sample),
        target=20 if period == _YEAR else None,
        once=True,
        their_share=len(sample) / len(hours),
    )
    if period == _YEAR:
        seconds = sum(it.wall for it in took)
        yield Figure("A year imported, and replayed hourly", seconds, "s", limit=30)


def _compare(output: Path, state: State, times: list[int]) -> None:
    options = pyarrow.csv.ConvertOptions(column_types=ROW_SCHEMA, strings_can_be_null=True)
    rows = pyarrow.csv.read_csv(output, convert_options=options)
    replayed = rows.filter(pa.compute.field("issued_at").isin(list(map(format_time, times))))
    live = pa.concat_tables(row_table(it) for at in times for it in state.forecasts.between(at, at))
    # Where rounding tips a percentage, the drivers' words differ.
    ours, theirs = (
        it.drop_columns("drivers").sort_by([("model", "ascending")]).to_pandas()
        for it in (replayed, live)
    )
    pd.testing.assert_frame_equal(ours, theirs, rtol=0, atol=1e-5)
