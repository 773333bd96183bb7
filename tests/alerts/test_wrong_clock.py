from flared.domain.times import DAY
from tests.alerts.station import QUIET, brief, disk, region


def test_a_forecast_of_the_past_neither_raises_nor_clears_a_warning(station):
    watching = station()
    for _ in range(2):
        watching.poll(QUIET * 48)
    watching.cycle(disk(m=0.5))
    watching.cycle(disk(m=0.01), region(harp=7, m=0.9), after=-3 * DAY // 2)
    assert brief(watching.messages) == ["firing M5"]
    watching.cycle(disk(m=0.01), after=3 * DAY)
    assert brief(watching.messages) == ["firing M5", "resolved M5"]
