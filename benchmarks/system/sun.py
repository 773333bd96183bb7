"""A simulated Sun with any number of regions, for work whose cost follows their number."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from flared.demo.published import Published, Sky
from flared.demo.regions import Region
from flared.demo.sun import SimulatedSun
from flared.domain.positions import DEGREES_PER_SECOND
from flared.domain.region_numbers import expected_noaa_number
from flared.domain.tables import (
    FLARE_REGIONS,
    FLARES,
    REGIONS,
    SHARP,
    TABLES,
    Coverage,
    Records,
    Table,
)
from flared.domain.times import DAY, Clock
from flared.store.state import State

WEEK = 7 * DAY

_AGE = 12 * DAY


def crowded_sun(now: int, regions: int) -> Sky:
    """Grown regions within 50° of the central meridian at ``now``, and the demo's flux."""
    random, demo = np.random.default_rng(regions), SimulatedSun(now - 2 * DAY)
    born = [
        Region(
            harp=1 + place,
            noaa=expected_noaa_number(now) + place,
            born=now - _AGE,
            latitude=random.choice([-1, 1]) * random.uniform(6, 26),
            longitude=random.uniform(-50, 50) - _AGE * DEGREES_PER_SECOND,
            greatest_size=random.uniform(-0.1, 0.6),
            complexity=random.normal(0, 0.7),
        )
        for place in range(regions)
    ]
    flares = pd.concat([it.flares(random) for it in born])
    frames: Mapping[Table, pd.DataFrame] = {
        SHARP: pd.concat([it.sharp(random) for it in born]),
        REGIONS: pd.concat([it.summaries() for it in born]),
        FLARES: flares,
        FLARE_REGIONS: flares,
    }
    tables = {
        table: table.conform(
            (frames[table] if table in frames else demo(table, now - WEEK - DAY, now + DAY))
            .sort_values("time", kind="stable")
            .reset_index(drop=True)
        )
        for table in TABLES
    }
    return lambda table, since, until: tables[table][tables[table]["time"].between(since, until)]


def week_store(folder: Path, sky: Sky, clock: Clock) -> State:
    """What a daemon would hold after a week under that sky."""
    state, now = State(folder, clock), int(clock())
    for table in TABLES:
        state.observations.load(Records(table, Published(sky, now).last(table, WEEK)))
    state.observations.load_coverage(Coverage(now - WEEK, now))
    return state
