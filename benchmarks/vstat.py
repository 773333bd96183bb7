"""The VSTAT stage, beside numpy and scipy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import stats

from benchmarks.harness import simulated
from benchmarks.harness.cases import Bench, Case, Race, close
from flared.domain.arrays import Floats
from flared.represent.vectors import Statistics


def cases(bench: Bench) -> Iterator[Case]:
    for shape in bench.sizes((30, 15, 60), (20_000, 24, 60), (3_000, 9, 143), quick=(4, 3, 12)):
        windows = simulated.windows(shape)
        yield Race(
            work="VSTAT",
            size=simulated.describe(shape),
            baseline="numpy and scipy",
            ours=partial(Statistics().prepare(shape[1:], {}, bench.runtime), windows),
            theirs=partial(statistics, windows),
            check=close(atol=1e-3),
            target=4,
        )


def statistics(windows: Floats) -> Floats:
    functions = np.median, np.mean, np.std, stats.skew, stats.kurtosis
    return np.hstack([*(it(windows, axis=2) for it in functions), windows[:, :, -1]])
