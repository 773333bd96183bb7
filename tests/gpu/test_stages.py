import numpy as np
import pytest

from flared.represent.intervals import Intervals
from flared.represent.sequences import Sliding
from flared.represent.vectors import LastValues, Statistics

WINDOWS = np.random.default_rng(0).normal(0, 0.3, (700, 15, 60)).cumsum(axis=2).astype(np.float32)


@pytest.mark.parametrize("sliding", [Sliding(288, 0, 288), Sliding(50, 7, 13, step=5)], ids=str)
def test_ss_gaps_included(agrees_with_cpu, sliding):
    series = np.random.default_rng(0).random(5000, np.float32)
    series[[700, 3000]] = np.nan
    agrees_with_cpu(lambda runtime: sliding.prepare(runtime)(series, series))


@pytest.mark.parametrize(
    "step", [LastValues(), Statistics(), Intervals()], ids=["vlt", "vstat", "intervals"]
)
def test_a_stage(agrees_with_cpu, step):
    learnt = step.fit(WINDOWS, None)
    agrees_with_cpu(lambda runtime: step.prepare((15, 60), learnt, runtime)(WINDOWS), atol=1e-4)
