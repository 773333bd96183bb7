"""FPCKNN and LSBZM."""

import numpy as np
import pytest
from scipy import stats
from sklearn.preprocessing import minmax_scale

from flared.preprocess.fpcknn import Fpcknn
from flared.preprocess.gaps import interpolate
from flared.preprocess.lsbzm import Lsbzm

RANDOM = np.random.default_rng(0)


def fitted(step, training):
    return step.prepare(training.shape[1:], step.fit(training, None), None)


def waves(count, seed):
    """Two channels of very different sizes, which swing together with a random phase."""
    phase = np.random.default_rng(seed).uniform(0, 7, (count, 1, 1))
    return ((2 + np.sin(np.arange(40) / 3 + phase)) * [[1e22], [0.01]]).astype(np.float32)


def test_fpcknn_restores_a_swing_that_a_straight_line_misses():
    truth = waves(30, seed=1)
    holed = truth.copy()
    holed[:, :, 10:22] = np.nan
    filled = fitted(Fpcknn(), waves(300, seed=0))(holed)
    np.testing.assert_allclose(filled, truth, rtol=0.1)
    np.testing.assert_array_equal(filled[:, :, 22:], truth[:, :, 22:])
    assert np.abs(interpolate(holed) / truth - 1).max() > 0.5


def test_a_donors_leap_does_not_take_a_value_out_of_its_windows_range():
    donors = np.array([[[0, 0, 3, 0, 0.1]]], np.float32)
    filled = fitted(Fpcknn(), donors)(np.array([[[4, 4, np.nan, 4, 4.5]]], np.float32))
    assert filled[0, 0, 2] == 4.5


def test_fpcknn_uses_only_its_few_saved_donors():
    training, holed = waves(300, seed=0), waves(30, seed=1)
    training[:, :, 5] = holed[:, 0, 10:22] = holed[0] = holed[1, 1] = np.nan
    assert Fpcknn(donors=20).fit(training, None)["donors"].shape == (20, 2, 40)
    impute = fitted(Fpcknn(donors=20), training)
    filled = impute(holed)
    np.testing.assert_array_equal(np.concatenate([impute(it[None]) for it in holed]), filled)
    assert np.isnan(filled[0]).all()
    assert (filled[1:] > 0).all()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (RANDOM.lognormal(50, 1, 2000), np.log),
        (1e9 - RANDOM.lognormal(15, 1, 2000), np.sqrt),
        (RANDOM.lognormal(-6, 1, 2000), lambda it: np.log(it + 0.1)),
        (RANDOM.lognormal(3, 1, 2000), lambda it: stats.boxcox(it + 0.1)[0]),
        (RANDOM.lognormal(3, 1, 2000) - 5, lambda it: stats.boxcox(it - 2 * it.min())[0]),
        (RANDOM.normal(0, 1e12, 2000), stats.zscore),
        (np.full(2000, 7.0), np.zeros_like),
    ],
    ids=["log", "root", "small", "box-cox", "signed", "z-score", "constant"],
)
def test_lsbzm_picks_each_transform_and_agrees_with_scipy(values, expected):
    windows = values.reshape(100, 1, 20)
    found = fitted(Lsbzm(), windows)(windows).ravel()
    np.testing.assert_allclose(found, minmax_scale(expected(values)), atol=1e-5)


def test_lsbzm_keeps_the_training_scale_and_gaps():
    normalise = fitted(Lsbzm(), np.random.default_rng(0).lognormal(50, 1, (100, 1, 20)))
    below, above, gap = normalise(np.array([[[-1e30, 1e30, np.nan]]], np.float32)).ravel()
    assert below == 0
    assert 1 < above < 10
    assert np.isnan(gap)
