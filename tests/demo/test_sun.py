import numpy as np
import pandas as pd
import pytest

from flared.demo.sun import SimulatedSun
from flared.domain.sharp import JSOC_KEYWORDS
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, REGIONS, SHARP
from flared.domain.times import DAY, MINUTE
from tests.support import NOON

WEEK = (NOON - 7 * DAY, NOON)


@pytest.fixture(scope="module")
def sun():
    return SimulatedSun(NOON)


def test_the_seed_alone_decides(sun):
    day = (NOON, NOON + DAY)
    sun(FLUX, *WEEK)
    pd.testing.assert_frame_equal(sun(FLUX, *day), SimulatedSun(NOON)(FLUX, *day))
    assert not sun(FLUX, *day).equals(SimulatedSun(NOON, seed=1)(FLUX, *day))


@pytest.mark.parametrize("start", [NOON + 59, NOON + DAY // 2 + 2 * MINUTE])
def test_the_flux_that_can_be_seen_is_past_m5_and_the_next_minutes_past_x1(start):
    seen, following = SimulatedSun(start)(FLUX, start - 5 * MINUTE + 1, start - 3 * MINUTE)["long"]
    assert 5e-5 < seen < 1e-4 < following


def test_regions_emerge_grow_rotate_and_set(sun):
    records = sun(SHARP, *WEEK)
    lives = records.groupby("harp")
    first, last = lives.first(), lives.last()
    days = (last["time"] - first["time"]) / DAY
    rates = ((last["LON_FWT"] - first["LON_FWT"]) / days)[days > 1]
    assert rates.to_numpy() == pytest.approx(13.2, abs=0.05)
    emerged = first["noaa"] == ""
    assert (lives["USFLUX"].max() > 3 * first["USFLUX"])[emerged].any()
    assert (last["noaa"] != "")[emerged].any()
    assert 89 < records["LON_FWT"].max() <= 90
    assert records[list(JSOC_KEYWORDS)].notna().all(axis=None)


def test_flares_show_in_the_flux_and_come_from_listed_regions(sun):
    flares = sun(FLARES, *WEEK).merge(sun(FLUX, *WEEK), on="time")
    assert len(flares) > 20
    assert np.median(flares["long"] / flares["flux"]) == pytest.approx(1)
    assert (flares["long"] >= 0.999 * flares["flux"]).all()
    busiest = sun(FLARE_REGIONS, *WEEK)["noaa"].mode()[0]
    summary = sun(REGIONS, NOON - DAY, NOON)
    assert summary.loc[summary["area"].idxmax(), "noaa"] == busiest


def test_it_is_still_active_after_a_year(sun):
    later = (NOON + 365 * DAY, NOON + 366 * DAY)
    assert sun(SHARP, *later)["harp"].nunique() > 2
    assert len(sun(FLUX, *later)) == 1441


def test_keywords_lie_within_the_range_of_real_ones(sun, real_data):
    real = pd.read_parquet(real_data / "april-2026" / "sharp")
    simulated = sun(SHARP, *WEEK)
    for name in set(JSOC_KEYWORDS) & set(real):
        low, high = real[name].abs().quantile([0.01, 0.99])
        assert low <= simulated[name].abs().median() <= high, name
