import os
import signal
import socket

import pytest
from hypothesis import settings

from flared.plugin.models import ModelContext
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.sources.files.importing import import_archives
from flared.store.state import State
from tests.support import DEAD_URL, SHARED_DATA, FakeClock
from tests.support.archive import cut_archive

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and would pass that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def loopback_only():
    """Point every upstream at loopback, for subprocesses too, and refuse other hosts."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *args, **kwargs):
        assert host in ("127.0.0.1", "localhost", "::1", None), f"a test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        for name in [it for it in os.environ if it.startswith("FLARED_")]:
            patch.delenv(name)
        for key in ("SWPC__URL", "JSOC__URL", "ARCHIVES__MIRROR"):
            patch.setenv(f"FLARED_SOURCES__{key}", DEAD_URL)
        patch.setattr(socket, "getaddrinfo", resolve_loopback)
        yield


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep each test away from the real configuration and state."""
    config = tmp_path / "xdg-config" / "flared" / "config.yaml"
    config.parent.mkdir(parents=True)
    config.touch()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg-config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "xdg-state"))
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)


@pytest.fixture(scope="session")
def real_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real observations in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def state(tmp_path, clock):
    return State(tmp_path / "state", clock)


@pytest.fixture(scope="session")
def storm_archive(real_data, tmp_path_factory):
    """Real data up to the end of November 2013, with SHARP and flux from August on."""
    folder = tmp_path_factory.mktemp("storm-archive")
    return cut_archive(real_data / "archive", folder, "2012-06-01", "2013-12-01", "2013-08-01")


@pytest.fixture(scope="session")
def storm(storm_archive, tmp_path_factory):
    """That archive in a store. Tests only read it."""
    state = State(tmp_path_factory.mktemp("storm"))
    import_archives([storm_archive], state.observations)
    return state


@pytest.fixture(scope="session")
def context():
    return ModelContext(Registry.built_in(), Runtime("cpu"))
