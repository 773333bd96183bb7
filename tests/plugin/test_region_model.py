import math

import numpy as np
import pytest

import flared
from flared import HOUR, Region, RegionModel, SpotGroup, Targets
from flared.domain.errors import ModelError
from flared.forecast.issuing import issue
from flared.plugin.regions import regions_of
from flared.testing import sample_snapshots
from flared.testing.samples import COMPLETE

TARGETS = Targets.of(["M1"], ["0h-24h"])
SNAPSHOTS = sample_snapshots()


def issued(answer, case=COMPLETE):
    class Model(RegionModel):
        def probability(self, region, flare_class, window):
            return answer(region)

    return issue("mine", Model(), SNAPSHOTS[case], TARGETS)


def test_every_public_name_resolves():
    assert all(getattr(flared, it) is not None for it in flared.__all__)


def test_a_region_holds_what_was_known():
    large, unnumbered, spot = regions_of(SNAPSHOTS[COMPLETE])
    assert (large.harp, large.noaa, large.latitude) == (1, (13001,), 15)
    assert large.sharp["USFLUX"] == pytest.approx(4e22, rel=0.1)
    assert large.sunspots == (SpotGroup(13001, "Ekc", "Beta-Gamma-Delta", 600, 30),)
    assert [it.age for it in large.flares] == [it * HOUR for it in range(70, 0, -5)]
    assert (unnumbered.noaa, unnumbered.sunspots) == ((), ())
    assert (spot.harp, spot.sharp, spot.sharp_age, spot.flares) == (None, {}, None, ())


def test_what_is_missing_is_not_zero():
    holed = regions_of(SNAPSHOTS["gaps and a missing keyword"])[0]
    assert "R_VALUE" not in holed.sharp
    assert holed.sunspots == (SpotGroup(13001, None, None, 600, None),)
    assert regions_of(SNAPSHOTS["SHARP data alone"])[0].flares is None
    assert Region(issued_at=0).flares is None


def test_the_disk_combines_the_answered_regions_and_declines_without_any():
    forecasts = issued(lambda region: np.float32(0.5) if region.harp else None)
    assert forecasts.samples["scope"].tolist() == ["disk", "region", "region"]
    assert forecasts.probability.ravel().tolist() == [0.75, 0.5, 0.5]
    assert issued(lambda region: 0.5, "no data at all").samples.empty


@pytest.mark.parametrize("nonsense", [math.nan, 1.7, -0.1, math.inf, "0.5", {13999: 0.5}])
def test_nonsense_is_refused(nonsense):
    with pytest.raises(ModelError, match="from 0 to 1, or None"):
        issued(lambda region: nonsense)
