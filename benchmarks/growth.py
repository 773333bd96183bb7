"""The store's growth, over real days of April 2026 on a stepped clock.

Run from the repository's root: python -m benchmarks.growth
"""

import os
import tempfile
from collections import Counter
from pathlib import Path

from flared.config.settings import Settings
from flared.domain.times import DAY, parse_time
from flared.plugin.registry import Registry
from flared.service.station import Station
from flared.store.state import State
from tests.support import FakeClock
from tests.support.upstream import FakeUpstream, april_week

START, DAYS = parse_time("2026-04-20T00:00Z"), 1


def table_bytes(state: State) -> Counter[str]:
    """Whole pages, with each table's indexes."""
    with state.database.reading() as connection:
        query = (
            "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY 1"
        )
        return Counter(dict(connection.execute(query)))


def cycle(station: Station) -> None:
    for poller in station.pollers:
        station.poll(poller)
    station.forecast()


def report_growth(station: Station, clock: FakeClock) -> None:
    cycle(station)
    before = table_bytes(station.state)
    while clock.now < START + DAYS * DAY:
        clock.now += station.settings.forecast.every
        cycle(station)
    growth = table_bytes(station.state) - before
    print(f"models: {', '.join(station.forecaster.errors)}")
    for table, size in [*growth.most_common(), ("total", growth.total())]:
        print(f"{table:<18}{size / DAYS * 365.25 / 1e6:7.0f} MB a year")


def main() -> None:
    clock = FakeClock(START)
    with FakeUpstream(april_week(), clock) as upstream, tempfile.TemporaryDirectory() as folder:
        os.environ.update(upstream.env())
        state = State(Path(folder), clock)
        station = Station(Settings(state_dir=state.folder), Registry.built_in(), state)
        report_growth(station, clock)


if __name__ == "__main__":
    main()
