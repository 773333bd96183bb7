"""The checks can fail."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

from flared.plugin.runtime import CPU, CUDA
from flared.represent.vectors import Statistics
from tests.support import ROOT
from tests.support.devices import check_placement, profiled


def vstat(runtime):
    return Statistics().prepare((1, 4), {}, runtime)(np.arange(4.0).reshape(1, 1, 4))


def test_unequal_results_fail(agrees_with_cpu):
    runs = itertools.count()
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        agrees_with_cpu(lambda runtime: vstat(runtime) + next(runs) * 1e-3, atol=1e-4)


def test_work_that_runs_no_graph_fails(agrees_with_cpu):
    with pytest.raises(AssertionError, match="no graph was run"):
        agrees_with_cpu(lambda runtime: np.ones(3))


def test_a_silent_fall_back_to_the_cpu_fails(context, tmp_path):
    _, nodes = profiled(lambda: vstat(context.runtime), tmp_path)
    check_placement(nodes, CPU)
    with pytest.raises(AssertionError, match=f"Sqrt.* did not stay on {CUDA}"):
        check_placement(nodes, CUDA)


def test_a_required_gpu_that_is_missing_fails_with_the_reason():
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "tests/gpu/test_stages.py", "-k", "cuda and vstat"],
        cwd=ROOT,
        env={**os.environ, "REQUIRE_GPU": "1", "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 1
    assert "needs a GPU: device: 'cuda': CUDA did not load" in run.stdout
