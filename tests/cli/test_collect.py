import numpy as np
import pandas as pd
import pytest

from flared.config.sources import JsocSettings
from flared.domain.magnetograms import ImageNeed
from flared.domain.progress import silent
from flared.domain.tables import FLARE_REGIONS, FLARES, SHARP, Coverage, Records
from flared.domain.targets import FlareClass
from flared.domain.times import DAY, HOUR, format_time
from flared.store.state import State
from flared.train.images import collecting
from flared.train.images.sets import ImageSet
from tests.support import NOON, FakeClock, run_flared
from tests.support.images import HARP_2491, ImageUpstream, patch_records
from tests.support.upstream import hang_up, status

pytestmark = pytest.mark.usefixtures("real_data")

LONGITUDES = (10, 50, -20)
FLARE_PEAK = NOON + DAY + HOUR


@pytest.fixture
def jsoc():
    with ImageUpstream(FakeClock(), LONGITUDES, HARP_2491) as upstream:
        yield upstream


@pytest.fixture
def store(tmp_path):
    store = State(tmp_path / "state", FakeClock(NOON + 9 * DAY)).observations
    store.load(Records(SHARP, patch_records(NOON, LONGITUDES)))
    flare = {"time": [FLARE_PEAK], "peak": FLARE_PEAK, "flux": 2e-5, "noaa": 14401}
    for table in (FLARES, FLARE_REGIONS):
        store.load(Records(table, pd.DataFrame(flare)))
    return store


@pytest.fixture
def collect(tmp_path, jsoc):
    period = "--from", format_time(NOON), "--to", format_time(NOON + 4 * HOUR), "--every", "2h"
    env = jsoc.env() | {"FLARED_STATE_DIR": str(tmp_path / "state")}
    return lambda *more: run_flared("collect", tmp_path / "set", *period, *more, env=env)


def test_a_collection_that_was_cut_off_resumes_and_is_labelled(collect, store, jsoc, tmp_path):
    store.load_coverage(Coverage(NOON - DAY, NOON + DAY + 3 * HOUR))
    jsoc.faults["/SUM3/"] = status(503, {"Retry-After": "7200"})
    options = "--segment", "br", "--frames", "2"

    cut_off = collect(*options)
    assert "run this again to resume" in cut_off.stderr
    assert len(ImageSet.open(tmp_path / "set")) == 1
    jsoc.clear()
    resumed = collect(*options)

    assert "4 samples of 2 regions" in resumed.stdout, resumed.stderr
    own = [it for it in jsoc.downloads() if it[0] == 1]
    assert len(own) == len(set(own)) == 4
    images = ImageSet.open(tmp_path / "set")
    # HARP 2 is too far west, and the last issue time's day is not wholly known.
    assert images.samples["harp"].tolist() == [1, 3, 1, 3]
    assert images.labels(FlareClass.parse("M1")).tolist() == [0, 0, 1, 0]
    assert (images.samples["issued_at"] - images.samples["time"] >= 72 * 60).all()
    frames = images.sequence(2, ImageNeed(("Br",), frames=2))
    assert [it.segments["Br"].shape for it in frames] == [(183, 500)] * 2


def test_a_file_that_never_comes_costs_only_its_own_sample(store, jsoc, tmp_path):
    store.load_coverage(Coverage(NOON - DAY, NOON + 2 * DAY))
    jsoc.faults["/SUM3/"] = hang_up
    need, notes, rests = ImageNeed(("Br",), max_longitude=30), [], []
    samples = collecting.planned(store, np.array([NOON, NOON + HOUR]), need)

    files = collecting.collect(
        samples, need, tmp_path, JsocSettings(url=jsoc.url), silent, notes.append, rests.append
    )

    assert files == {"fetched": 2, "skipped": 2}
    assert ImageSet.open(tmp_path).samples["harp"].tolist() == [1, 1]
    assert "Br of HARP 3" in notes[0]
    assert max(rests) == 60


def test_without_a_complete_flare_list_nothing_is_fetched(collect, store, jsoc):
    done = collect()

    assert done.returncode == 1
    assert "no complete flare list" in done.stderr
    assert jsoc.asked() == []
