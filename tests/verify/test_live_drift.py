from dataclasses import replace

import pandas as pd
import pytest

from flared.domain.tables import SHARP, Records
from flared.domain.times import DAY, HOUR, parse_time
from flared.models.manifest import Manifest, TrainingInputs
from flared.service.metrics.verification import drift_metrics
from flared.sources.files.importing import import_archives
from flared.store.state import State
from flared.verify.drift import decades_off, drift, profile
from tests.support import NOON

APRIL = parse_time("2026-04-23")
ALARM = 0.6


@pytest.fixture(scope="module")
def store(real_data, tmp_path_factory):
    store = State(tmp_path_factory.mktemp("drift")).observations
    import_archives([real_data / "archive/sharp/2010.parquet", real_data / "april-2026"], store)
    return store


@pytest.fixture(scope="module")
def training(store):
    return profile(store, parse_time("2010-05-01"), parse_time("2011-01-01"))


def test_a_real_live_week_is_like_the_definitive_archive(store, training):
    found = drift(store, training, APRIL)
    assert len(found.decades) == 15
    assert max(map(abs, found.decades.values())) < ALARM
    assert (found.live.missing["USFLUX"], found.live.missing["AREA_ACR"]) == (0, 1)
    assert 0.5 < found.live.flares_with_region < 1


@pytest.mark.parametrize("factor", [0.01, 0.1, 10, 100])
def test_a_change_of_unit_shows_in_its_own_keyword_alone(store, training, factor):
    live = drift(store, training, APRIL).live
    for keyword in decades_off(live, training):
        scaled = {**live.quantiles, keyword: tuple(it * factor for it in live.quantiles[keyword])}
        decades = decades_off(replace(live, quantiles=scaled), training)
        assert [name for name, it in decades.items() if abs(it) > ALARM] == [keyword]


def test_only_usable_records_of_numbered_patches_are_described(state):
    plain = {"time": NOON - HOUR, "nrt": 1, "noaa": "14001", "USFLUX": 1e22, "TOTPOT": 1e23}
    odd = [{"noaa": ""}, {"LON_FWT": 80}, {"quality": 0x4000}]
    rows = [plain, plain, plain, plain | {"TOTPOT": None}]
    rows += [plain | {"USFLUX": 1e30} | it for it in odd]
    state.observations.receive(Records(SHARP, pd.DataFrame(rows).assign(harp=range(1, 8))))
    found = profile(state.observations, NOON - DAY, NOON)
    assert set(found.quantiles["USFLUX"]) == {1e22}
    assert (found.missing["TOTPOT"], found.missing["R_VALUE"]) == (0.25, 1)


def test_a_week_without_data_has_no_live_series(state, training):
    families = drift_metrics(drift(state.observations, training, NOON))
    assert {it.labels.get("period") for family in families for it in family.samples} == {"training"}


def test_a_profile_survives_its_manifest(training):
    written = Manifest(training_inputs=TrainingInputs(**vars(training))).model_dump_json()
    assert Manifest.model_validate_json(written).card("1").training_inputs == training
