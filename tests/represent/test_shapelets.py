import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats
from sklearn.metrics import roc_auc_score

from flared.represent.shapelets import Shapelets, distances, information_gain


def test_a_distance_is_to_the_closest_z_scored_stretch():
    series, shapelet = np.random.default_rng(0).normal(5, 2, (10, 30)), np.array([0.0, 3, 1, 2, 7])
    stretches = stats.zscore(sliding_window_view(series, 5, axis=1), axis=2)
    expected = ((stretches - stats.zscore(shapelet)) ** 2).mean(axis=2).min(axis=1)
    np.testing.assert_allclose(distances(series, shapelet), expected)


@pytest.mark.parametrize(
    ("values", "gain"), [([1, 2, 3, 4], 1), ([1, 1, 1, 1], 0), ([1, 3, 2, 4], 0.3113)]
)
def test_information_gain_is_that_of_the_best_threshold(values, gain):
    labels = np.array([False, False, True, True])
    assert information_gain(np.array(values), labels) == pytest.approx(gain, abs=1e-4)


def test_a_planted_shape_is_found_wherever_it_lies():
    random = np.random.default_rng(0)
    windows, labels = random.normal(0, 0.2, (200, 3, 30)), np.arange(200) % 2 == 0
    for row in np.flatnonzero(labels):
        windows[row, 1, random.integers(18) + np.arange(12)] += 3 * np.hanning(12)
    step = Shapelets(per_class=1)
    learnt = step.fit(windows[:100], labels[:100])
    found = step.prepare((3, 30), learnt, None)(windows[100:])
    assert learnt["channel"][1] == 1
    assert roc_auc_score(labels[100:], -found[:, 1]) > 0.95
