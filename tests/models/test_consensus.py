import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from flared.domain.tables import Coverage
from flared.domain.targets import NEXT_DAY, FlareClass, Targets
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.evaluate.disk import CONDITIONS
from flared.forecast.issuing import issue
from flared.models.consensus.model import Evidence
from flared.models.consensus.rates import SLOPES, SPANS, expected_flares
from flared.sources.files.importing import import_archives
from flared.store.state import State
from flared.verify.outcomes import Outcomes
from tests.support import NOON
from tests.support.records import GREAT, SPECK, flare, flare_region, load, patch, snapshot

RECENT = NOON - 72 * MINUTE
C1, M1, M5 = map(FlareClass.parse, ["C1", "M1", "M5"])
LADDER = Targets.of(
    ["B1", "C1", "C3.3", "M1", "M1.43", "M5", "X1", "X20"],
    ["0h-10m", "0h-6h", "0h-24h", "0h-30h", "0h-72h", "0h-300h"],
)


@pytest.fixture(scope="module")
def model(context):
    return context.registry.factory("models", "consensus")(context)


@pytest.fixture
def outlooks(state, model):
    def at(time=NOON):
        return list(issue("consensus", model, snapshot(state, time), LADDER).outlooks())

    return at


def chance(outlook, level=M1):
    return outlook.probabilities[level, NEXT_DAY]


def know_flares(state, days, until=NOON):
    state.observations.load_coverage(Coverage(until - days * DAY, until))


@given(arrays(float, (3, SPANS + SLOPES), elements=st.floats(-4, 4)))
def test_expected_flares_add_over_windows_and_fall_with_class(parameters):
    targets = Targets.of(LADDER.classes, ["0h-5h", "0h-50h", "5h-50h"])
    expected = expected_flares(parameters, targets)
    np.testing.assert_allclose(expected[:, :, 0] + expected[:, :, 2], expected[:, :, 1])
    assert (np.diff(expected, axis=1) <= 0).all()


@pytest.mark.parametrize("condition", CONDITIONS)
def test_forecasts_are_coherent_and_explained_in_every_condition(storm, model, condition):
    times = np.arange(parse_time("2013-10-10"), parse_time("2013-11-20"), 7 * HOUR)
    view = CONDITIONS[condition].snapshot(storm.observations.history(times[0], times[-1]), times)
    forecasts = issue("consensus", model, view, LADDER)
    probability, samples = forecasts.probability, forecasts.samples
    assert (samples["basis"] == "climatology").all() == ("climatology" in condition)
    assert ((probability > 0) & (probability < 1)).all()
    assert (np.diff(probability, axis=1) <= 0).all()
    assert (np.diff(probability, axis=2) >= 0).all()
    disks = probability[samples["scope"] == "disk"]
    assert (probability <= disks[np.searchsorted(times, samples["issued_at"])]).all()
    assert all(1 <= len(it) <= 3 and "nan" not in " ".join(it) for it in samples["drivers"])


def test_stale_input_steps_the_basis_down(state, outlooks):
    know_flares(state, 30, until=NOON - 3 * DAY)
    load(state, patch(1, RECENT - 5 * DAY, 60, noaa="14001"), patch(2, RECENT, 60))
    bases = [outlooks(NOON - days * DAY)[0].basis for days in (5, 4, 2, 0)]
    assert bases == ["sharp+history", "history", "climatology", "sharp"]


def test_with_nothing_known_it_gives_the_usual_rate(outlooks):
    [disk] = outlooks()
    assert disk.basis == "climatology"
    assert 0.1 < chance(disk) < 0.35


def test_unknown_history_is_not_quiet_history(state, outlooks):
    load(state, patch(1, RECENT, 240, noaa="14001"))
    unknown = chance(outlooks()[0])
    know_flares(state, 90)
    assert chance(outlooks()[0]) < 0.8 * unknown


def test_twenty_specks_do_not_add_up_to_a_warning(state, outlooks, model):
    know_flares(state, 90)
    load(state, patch(1, RECENT, 240, keywords=SPECK, LAT_FWT=0, LON_FWT=0))
    alone = outlooks()[0]
    for harp in range(2, 21):
        load(state, patch(harp, RECENT, 240, keywords=SPECK, LAT_FWT=harp, LON_FWT=harp * 6 - 60))
    disk, *specks = outlooks()
    assert len(specks) == 20
    assert chance(disk, C1) < min(1.3 * chance(alone, C1), model.card.alert_thresholds["disk"][C1])
    assert max(chance(it, C1) for it in specks) < 0.03


def test_a_great_region_does_not_turn_quiet_at_the_limb(state, outlooks):
    know_flares(state, 90)
    longitude = np.linspace(42, 82, 360)
    limb = {name: np.where(longitude > 70, SPECK[name], it) for name, it in GREAT.items()}
    load(state, patch(1, RECENT, 360, noaa="14001", keywords=limb, LAT_FWT=10, LON_FWT=longitude))
    for peak in range(NOON - 5 * DAY, NOON - HOUR, 5 * HOUR):
        load(state, flare(peak, 2e-5 if peak % 3 == 0 else 4e-6), flare_region(peak, 14001))
    before, at_limb = outlooks(NOON - 30 * HOUR)[1], outlooks()[1]
    assert at_limb.longitude > 82
    assert chance(at_limb) > 0.6 * chance(before) > 0.3
    assert any("flares in 3 days" in it for it in at_limb.drivers)


def test_one_missing_keyword_hardly_matters(state, outlooks):
    know_flares(state, 90)
    load(state, patch(1, RECENT, 240), patch(2, RECENT, 240, TOTUSJH=np.nan))
    _, whole, lacking = outlooks()
    assert chance(lacking) == pytest.approx(chance(whole), rel=0.2)


def test_the_unnumbered_patches_of_april_2026_are_rated_low(real_data, model, tmp_path):
    state = State(tmp_path / "april")
    import_archives([real_data / "april-2026"], state.observations)
    times = range(parse_time("2026-04-17"), parse_time("2026-04-23"), HOUR)
    targets = Targets.of([C1, M1], [NEXT_DAY])
    forecasts = issue("consensus", model, snapshot(state, *times), targets)
    outcome = Outcomes(state.observations, times[0], times[-1] + DAY).labels(
        forecasts.samples, targets
    )
    rows = forecasts.samples.assign(p=forecasts.probability[:, 0, 0], flared=outcome[:, 0, 0])
    unnumbered: pd.DataFrame = rows.query("scope == 'region' and noaa == ''")
    by_outcome = unnumbered.groupby("flared")["p"].mean()
    assert len(unnumbered) > 1000
    assert by_outcome[0] < 0.04
    assert by_outcome[1] > 0.3


def test_a_list_of_only_the_big_flares_is_not_a_quiet_sun(state, outlooks):
    state.observations.load_coverage(Coverage(NOON - 90 * DAY, NOON, min_flux=1e-5))
    assert outlooks()[0].basis == "climatology"


def test_flares_that_get_no_numbers_leave_the_regions_unknown_and_not_absent(state):
    know_flares(state, 90)
    peaks = range(NOON - 5 * DAY, NOON - DAY, 5 * HOUR)
    load(state, *(flare(it, 4e-6) for it in peaks))
    assert not Evidence.of(snapshot(state, NOON)).has_regions[0]
    load(state, *(flare_region(it, 14001) for it in peaks))
    assert Evidence.of(snapshot(state, NOON)).has_regions[0]


@pytest.mark.parametrize(
    ("start", "end", "seen"),
    [
        ("2013", "2014", True),
        ("2016", "2020", False),
        ("2019", "2021", True),
        ("2024", "2026", False),
    ],
)
def test_it_knows_which_years_it_was_trained_on(model, start, end, seen):
    assert model.card.has_seen(parse_time(f"{start}-01-01"), parse_time(f"{end}-01-01")) == seen
