import socket
import tempfile
from contextlib import suppress
from types import SimpleNamespace

import pytest

from flared.config.settings import Settings
from flared.plugin.registry import Registry
from flared.service.station import Station


@pytest.fixture
def make_station(state):
    def make(registry=None, *, simulated=False, **settings):
        settings = Settings(state_dir=state.folder, device="cpu", **settings)
        return Station(settings, registry or Registry.built_in(), state, simulated=simulated)

    return make


@pytest.fixture
def service_manager():
    """Stands where systemd would, at ``address``. ``heard()`` lists what it has been told."""
    messages = []

    def heard():
        with suppress(BlockingIOError):
            while True:
                messages.append(channel.recv(4096, socket.MSG_DONTWAIT).decode())
        return messages

    # A test's own folder can have too long a name for a socket.
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel,
    ):
        channel.bind(address := f"{folder}/notify")
        yield SimpleNamespace(address=address, heard=heard)
