import json
import re

import numpy as np
import pandas as pd
import pytest

from flared.alerts.detection import Sample, find_flares
from flared.alerts.flares import r_scale
from flared.domain.targets import FlareClass
from flared.domain.times import parse_time
from tests.alerts.station import C_FLARE, QUIET, X1, X_FLARE


def samples(values, swap_at=None):
    return [
        Sample(60 * minute, value / 1e6, 19 if swap_at and minute >= swap_at else 18)
        for minute, value in enumerate(values, start=1)
        if value
    ]


def classes(flares):
    return [str(FlareClass.of_flux(it.peak.flux)) for it in flares]


@pytest.mark.parametrize(
    "values",
    [
        pytest.param([60] * 200, id="high background"),
        pytest.param(np.linspace(0.6, 3, 600).tolist(), id="background creeping over C1"),
        pytest.param([*QUIET, 200, *QUIET], id="spike"),
        pytest.param([*QUIET, 200], id="spike that is the newest sample"),
        pytest.param([*QUIET, 1.2, *QUIET], id="small spike"),
        pytest.param([*QUIET, 200, 0, 0, 0, *QUIET], id="spike before a dropout"),
        pytest.param([3] * 30 + [0] * 17 + [3] * 30, id="dropout"),
        pytest.param([3] * 30 + [0.01] + [3] * 30, id="dip"),
        pytest.param([3] * 90 + [2, 0.4] + [0] * 60 + [0.1, 0.8, 2] + [3] * 30, id="eclipse"),
        pytest.param([0.8] * 30 + [0] * 70 + [1.4] * 30, id="higher background after a gap"),
        pytest.param([*QUIET, 0.55, 0.7, 0.95, 0.7, *QUIET], id="B flare"),
    ],
)
def test_not_a_flare(values):
    assert find_flares(samples(values)) == []


def test_a_step_is_a_flare_unless_it_comes_with_another_satellite():
    step = [0.9] * 30 + [1.5] * 30
    assert find_flares(samples(step, swap_at=31)) == []
    assert [it.ending for it in find_flares(samples(step + [1.5] * 400))] == ["settled"]


def test_a_flare_stays_one_through_a_swap_a_dropout_a_spike_and_a_dip():
    values = [*QUIET, 0.7, 2, 8, 20, 0, 0, 30, 30, 900, 29, 0.1, 28, 20, 10, 3]
    assert classes(find_flares(samples(values, swap_at=34))) == ["M3"]


def test_a_rising_flare_crosses_at_once_and_a_jump_out_of_nowhere_a_minute_later():
    assert X1 in find_flares(samples(QUIET + X_FLARE[:7]))[0].crossings
    assert find_flares(samples([*QUIET, 120])) == []
    assert find_flares(samples([*QUIET, 120, 110]))[0].crossings[X1].time == 31 * 60


@pytest.mark.parametrize(("decay", "ending"), [([80, 70], "overtaken"), ([60, 40, 42], "decayed")])
def test_a_flare_on_the_tail_of_another_is_a_new_one(decay, ending):
    flares = find_flares(samples([*QUIET, 1, 5, 30, 90, *decay, 75, 110, 150, 140]))
    assert classes(flares) == ["M9", "X1.5"]
    assert [it.ending for it in flares] == [ending, None]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        pytest.param(np.geomspace(10, 120, 400).tolist(), ["X1.2"], id="rise over hours"),
        pytest.param(
            [*QUIET, 1, 5, 30, 90, 170, 140, 110, 84, 80, 86, 93, 101, 99],
            ["X1.7", "X1"],
            id="M8 to X1 after a flare",
        ),
        pytest.param([47, 49, 51, 50] * 50, [], id="background at M5"),
    ],
)
def test_a_slow_or_small_rise_counts_when_it_crosses_m5_or_x1(values, expected):
    assert classes(find_flares(samples(values))) == expected


def test_a_flare_that_began_in_an_eclipse_is_found_as_the_sun_comes_back():
    assert classes(find_flares(samples(QUIET + [0] * 60 + [120, 110, 100]))) == ["X1.2"]


def test_a_flare_does_not_outlive_a_long_gap():
    (flare,) = find_flares(samples(QUIET + C_FLARE[:4] + [0] * 300 + [3] * 30))
    assert (flare.end, flare.ending) == (34 * 60, "unseen")


@pytest.mark.parametrize(
    ("size", "scale"),
    [("C9.9", None), ("M1", "R1"), ("M5", "R2"), ("X1", "R3"), ("X10", "R4"), ("X28", "R5")],
)
def test_r_scale(size, scale):
    assert r_scale(FlareClass.parse(size).flux) == scale


def seconds(column):
    return column.dt.as_unit("s").astype("int64")


def compare(folder, year, levels):
    """Listed flares found, those listed, detections in no listed flare, and all detections."""
    flux = pd.read_parquet(folder / "xrs" / f"{year}.parquet").query("xrsb > 0")
    measured = list(map(Sample, seconds(flux["time"]).tolist(), flux["xrsb"].tolist()))
    listed = pd.read_parquet(folder / "flares.parquet").dropna(subset="peak")
    listed = listed[listed["peak"].isin(flux["time"])]
    list_end = parse_time(pd.read_csv(folder / "flare_coverage.csv")["end"].max())
    found = [it for it in find_flares(measured) if it.peak.time < list_end]
    peaks = seconds(listed["peak"]).to_numpy()
    inside = np.array([(it.start.time < peaks) & (peaks <= (it.end or list_end)) for it in found])
    for flux_level in (FlareClass.parse(it).flux for it in levels):
        strong = np.array([it.peak.flux >= flux_level for it in found])
        wanted = listed["peak_flux"].to_numpy() >= flux_level * 0.9999
        hits = inside[strong]
        counts = hits.any(axis=0)[wanted].sum(), wanted.sum(), (~hits.any(axis=1)).sum(), len(hits)
        yield tuple(map(int, counts))


@pytest.mark.parametrize(
    ("folder", "year", "expected"),
    [
        (
            "archive",
            "2022",
            [(1093, 1134, 129, 1136), (85, 85, 2, 85), (13, 13, 0, 13), (6, 6, 0, 6)],
        ),
        ("april-2026", "2026-04", [(40, 41, 3, 42), (5, 5, 0, 5), (0, 0, 0, 0), (0, 0, 0, 0)]),
    ],
)
@pytest.mark.slow
def test_agreement_with_the_flare_lists(real_data, folder, year, expected):
    assert list(compare(real_data / folder, year, ["C1", "M1", "M5", "X1"])) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("xrays-1-day_2022-04-26", (9, "M1.1")),
        ("xrays-6-hour_2023-05-30_zeros", (3, "M1.4")),
        ("xrays-6-hour_2023-08-31", (2, "C3")),
        ("xrays-6-hour_2024-05-13", (2, "M1")),
        ("xrays-6-hour_2026-07-06", (2, "C7.2")),
        ("xrays-7-day_2024-05-13_truncated", (26, "X1")),
    ],
)
def test_recordings(real_data, name, expected):
    text = (real_data / "wire" / "swpc" / f"{name}.json").read_text()
    measured = [
        Sample(parse_time(row["time_tag"]), row["flux"], row["satellite"])
        for row in map(json.loads, re.findall(r"\{[^{}]*\}", text))
        if row["energy"] == "0.1-0.8nm" and row["flux"] > 0
    ]
    flares = find_flares(measured)
    assert (len(flares), max(classes(flares), key=FlareClass.parse)) == expected
