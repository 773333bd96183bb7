import pytest

from tests.alerts.station import Station
from tests.support.webhook import Webhook


@pytest.fixture
def webhook():
    with Webhook() as receiver:
        yield receiver


@pytest.fixture
def station(tmp_path):
    """Opens a state folder with its own clock and alerter, and stops them all afterwards."""
    opened = []

    def open_station(*sinks, name="state", **options):
        opened.append(Station(tmp_path / name, sinks, **options))
        return opened[-1]

    yield open_station
    for it in opened:
        it.alerter.stop()
