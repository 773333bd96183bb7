import pytest

from tests.endurance.invariants import violations
from tests.endurance.plan import QUICK
from tests.endurance.run import Run

pytestmark = pytest.mark.slow


def test_a_short_run_of_faults_loses_nothing_and_repeats_nothing(tmp_path):
    with Run(tmp_path, QUICK, seed=0).completed() as run:
        assert violations(run) == {}
