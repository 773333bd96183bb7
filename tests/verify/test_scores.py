import numpy as np
import pytest
import xarray as xr
from scores.categorical import BinaryContingencyManager
from scores.probability import brier_score
from sklearn.metrics import roc_auc_score

from flared.domain.times import DAY
from flared.verify.scores import Estimate, Resampling, all_scores, best_threshold, brier_skill


def forecasts(count, seed=0):
    random = np.random.default_rng(seed)
    probability = random.beta(0.5, 3, count)
    return probability, (random.random(count) < probability).astype(float)


@pytest.mark.parametrize("count", [300, 20_000])
def test_scores_agree_with_independent_implementations(count):
    probability, outcome = forecasts(count)
    found = all_scores(probability, outcome, 0.2, Resampling.of(np.arange(count) * DAY, 10))
    observed = xr.DataArray(outcome)
    table = BinaryContingencyManager(xr.DataArray(probability >= 0.2), observed)
    climate = brier_score(observed * 0 + outcome.mean(), observed)
    expected = {
        "bss": 1 - brier_score(xr.DataArray(probability), observed) / climate,
        "tss": table.true_skill_statistic(),
        "hss": table.heidke_skill_score(),
        "gs": table.gilberts_skill_score(),
        "f1": table.f1_score(),
        "precision": table.precision(),
        "far": table.false_alarm_ratio(),
    }
    assert found.pop("auc")[0] == pytest.approx(roc_auc_score(outcome, probability), abs=1e-4)
    assert {name: it[0] for name, it in found.items()} == pytest.approx(
        {name: float(it) for name, it in expected.items()}
    )


def test_repeating_each_forecast_does_not_narrow_the_interval():
    probability, outcome = forecasts(1000)
    times = np.arange(1000) * DAY

    def interval(repeats):
        arrays = [np.repeat(it, repeats) for it in (probability, outcome, times)]
        return Estimate.of(brier_skill(*arrays[:2], Resampling.of(arrays[2])))

    assert interval(24) == pytest.approx(interval(1))
    assert interval(1).low < interval(1).value < interval(1).high


def test_skill_without_both_outcomes_and_intervals_without_enough_blocks_are_undefined():
    resampling = Resampling.of([0, DAY])
    assert np.isnan(brier_skill(np.array([0.1, 0.2]), np.zeros(2), resampling)).all()
    estimate = Estimate.of(brier_skill(np.array([0.0, 1.0]), np.array([0.0, 1.0]), resampling))
    np.testing.assert_array_equal(estimate, [1, np.nan, np.nan])


def test_the_best_threshold_separates_where_it_can():
    assert best_threshold(np.array([0.1, 0.2, 0.4, 0.9]), np.array([0.0, 0, 1, 1])) == 0.4
