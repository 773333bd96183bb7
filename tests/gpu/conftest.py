"""Each test here runs twice: on CUDA, and on the CPU, which keeps the checks themselves tested.

The CUDA half is skipped without a GPU, unless ``REQUIRE_GPU`` is set, as by ``make test-gpu``.
"""

import os
from functools import partial

import pytest

from flared.domain.errors import ConfigError
from flared.plugin.runtime import Runtime
from tests.support.devices import check_on_device


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request):
    try:
        _ = Runtime(request.param).provider
    except ConfigError as error:
        problem = f"needs a GPU: {error}"
    else:
        return request.param
    if os.environ.get("REQUIRE_GPU"):
        pytest.fail(problem, pytrace=False)
    pytest.skip(problem)


@pytest.fixture
def agrees_with_cpu(device, tmp_path):
    """Call it with a function from a ``Runtime`` to an array or a tuple of them, and tolerances."""
    return partial(check_on_device, device=device, folder=tmp_path)
