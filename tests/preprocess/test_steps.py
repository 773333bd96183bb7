import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from flared.preprocess.conditional import ConditionalMeans
from flared.preprocess.gaps import Interpolate
from flared.preprocess.scaling import Arcsinh, Log, ZScore


def prepared(step, training):
    return step.prepare(training.shape[1:], step.fit(training, None), None)


@given(st.lists(st.one_of(st.none(), st.integers(-99, 99)), min_size=1, max_size=12))
def test_interpolation_agrees_with_numpy(values):
    series = np.array(values, np.float32)
    known = np.flatnonzero(np.isfinite(series))
    expected = np.interp(range(len(series)), known, series[known]) if len(known) else series
    batch = series.reshape(1, 1, -1)
    np.testing.assert_allclose(prepared(Interpolate(), batch)(batch)[0, 0], expected, atol=1e-4)


def test_zscore_by_the_training_set_keeps_magnitudes_and_by_instance_loses_them():
    training = np.array([[[1e23, 3e23]], [[5e23, 7e23]]], np.float32)
    np.testing.assert_allclose(
        prepared(ZScore(), training)(training[1:]), [[[5**-0.5, 3 * 5**-0.5]]], rtol=1e-5
    )
    np.testing.assert_allclose(
        prepared(ZScore(by="instance"), training)(training), [[[-1, 1]]] * 2, rtol=1e-5
    )


def test_arcsinh_does_not_depend_on_units():
    batch = np.random.default_rng(0).normal(size=(9, 1, 5)).astype(np.float32)
    small, large = batch * 1e-3, batch * 1e20
    np.testing.assert_allclose(
        prepared(Arcsinh(), small)(small), prepared(Arcsinh(), large)(large), atol=1e-5
    )


def test_the_logarithm_of_a_dropout_is_a_gap():
    batch = np.array([[[0, 1e-6]]], np.float32)
    np.testing.assert_allclose(prepared(Log(), batch)(batch), [[[np.nan, -6]]], rtol=1e-6)


def test_a_missing_feature_follows_its_twin_and_one_never_seen_is_ignored():
    random = np.random.default_rng(0)
    first = random.normal(size=4000)
    twin = np.where(random.random(4000) < 0.3, np.nan, 10 + 2 * first + random.normal(0, 0.1, 4000))
    filler = ConditionalMeans.fit(np.column_stack([first, twin, np.full(4000, np.nan)]))
    found = filler.standardise(np.array([[2, np.nan, 99], [np.nan] * 3]))
    np.testing.assert_allclose(found, [[2, 2, 0], [0, 0, 0]], atol=0.1)
