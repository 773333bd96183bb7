import pytest

from flared.config.loading import load_settings
from flared.demo.sun import SimulatedSun
from flared.domain.times import DAY
from flared.plugin.registry import Registry
from flared.sources.polling import pollers
from tests.support import NOON
from tests.support.upstream import FakeUpstream


@pytest.fixture(scope="session")
def sun():
    return SimulatedSun(NOON - DAY)


@pytest.fixture
def upstream(sun, clock):
    with FakeUpstream(sun, clock) as running:
        yield running


@pytest.fixture
def start(upstream, state, monkeypatch):
    """Make one feed's poller, as a daemon does when it starts."""

    def start(name, **options):
        upstream.patch(monkeypatch, **options)
        made = pollers(load_settings(), Registry.built_in(), state)
        return next(it for it in made if it.name == name)

    return start


@pytest.fixture
def wire(real_data):
    return lambda name: (real_data / "wire" / name).read_bytes()
