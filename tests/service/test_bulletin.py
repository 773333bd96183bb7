import io
import math

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

from flared.domain.forecasts import Forecasts
from flared.domain.targets import ALERT_TARGETS
from flared.service.bulletin import bulletin
from flared.service.wording import percent, position
from flared.sources.polling import FeedHealth
from tests.support import NOON


@pytest.mark.parametrize(
    ("probability", "text"),
    [(None, "-"), (0, "<1%"), (0.005, "1%"), (0.126, "13%"), (0.994, "99%"), (1, ">99%")],
)
def test_a_percentage_is_never_certain(probability, text):
    assert percent(probability) == text


def test_positions_are_written_as_swpc_writes_them():
    places = [(12.4, 34.6), (-5, -7), (-0.2, -0.2), (math.nan, 3)]
    assert [position(*it) for it in places] == ["N12W35", "S05E07", "N00W00", "-"]


def test_the_bulletin_ranks_regions_gives_reasons_and_keeps_foreign_text_as_text():
    columns = ["scope", "harp", "noaa", "drivers"]
    described = [
        ("disk", 0, "", ("an active week",)),
        ("region", 1, "14001", ()),
        ("region", 2, "14002", ("[bold]large[/]", "twisted")),
        ("region", 3, "", ()),
    ]
    samples = pd.DataFrame(described, columns=columns)
    samples = samples.assign(issued_at=NOON, nrt=1, latitude=10.0, longitude=-20.0, basis="history")
    chances = [[0.9, 0.2, np.nan], [0.1, 0.01, 0], [0.8, 0.2, 0.1], [0.01, 0, 0]]
    official = Forecasts("consensus", "1", ALERT_TARGETS, samples, np.array(chances)[:, :, None])
    feeds = {"jsoc": FeedHealth(NOON - 5 * 3600, 3600, error="HTTP 503\x1b[2J\nall well")}
    console = Console(file=io.StringIO(), width=80)
    for part in bulletin(NOON, [official], feeds):
        console.print(part)
    lines = [" ".join(it.split()) for it in console.file.getvalue().splitlines()]

    expected = [
        "1 of 1 feeds failed or are stale: see below.",
        "0h-24h 90% 20% -",
        "Drivers: an active week",
        "AR 14002 N10E20 80% 20% 10% history",
        "AR 14001 N10E20 10% 1% <1% history",
        "Unnumbered patches under 5%, not shown: 1",
        "AR 14002 [bold]large[/]; twisted",
        "jsoc 5 h old, stale failed",
        r"jsoc: HTTP 503\x1b[2J\nall well",
    ]
    assert [it for it in lines if it in expected] == expected
