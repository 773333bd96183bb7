import numpy as np
import pytest

from flared.compare.partitions import paired
from flared.compare.results import Results
from flared.compare.sweep import Sweep
from flared.compare.workers import Workers
from flared.config.settings import Settings
from tests.support.sweeping import simulated_partition


@pytest.fixture
def settings(tmp_path):
    return Settings(state_dir=tmp_path / "state", device="cpu")


@pytest.fixture
def sweep(settings, tmp_path):
    return Sweep(Results(tmp_path / "results"), Workers(settings))


@pytest.fixture(scope="session")
def pairs():
    random = np.random.default_rng(0)
    return paired({number: simulated_partition(number, random) for number in (1, 2, 3)})
