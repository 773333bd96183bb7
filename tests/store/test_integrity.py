import os

import pandas as pd
import pytest

from flared.domain.tables import FLUX, Records
from flared.domain.times import DAY, MINUTE
from flared.store.integrity import refuse_damage
from tests.support import NOON, run_flared
from tests.support.daemon import write_config


@pytest.fixture
def filled(state):
    rows = pd.DataFrame({"time": range(NOON - 30 * DAY, NOON, MINUTE), "satellite": 0})
    state.observations.load(Records(FLUX, rows))
    return state


@pytest.mark.parametrize("command", [["run"], ["import", "."]])
def test_damage_among_old_records_is_refused_and_left(filled, tmp_path, command):
    filled.database.close()
    path = filled.database.path
    with path.open("r+b") as file:
        file.seek(-50 * 4096, os.SEEK_END)
        file.write(b"\xff" * 4096)
    before = path.read_bytes()
    done = run_flared("--config", write_config(tmp_path), *command)
    assert done.returncode == 1
    assert "is damaged" in done.stderr
    assert "restore a backup" in done.stderr.lower()
    assert path.read_bytes() == before


def test_a_check_that_runs_out_of_time_leaves_the_store_usable(filled):
    for seconds in (0, 0.0005, 0.001, 0.002):
        refuse_damage(filled.database, seconds)
        assert filled.observations.seal() == NOON
