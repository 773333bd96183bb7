import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from flared.domain.errors import ConfigError
from flared.plugin.runtime import CPU, CUDA, Runtime
from flared.represent.intervals import Intervals
from flared.represent.relief import Relief
from flared.represent.sequences import Sequences, Sliding, whole_sequences
from flared.represent.vectors import LastValues, Statistics

RUNTIME = Runtime("auto")


def apply(step, batch, labels=None):
    return step.prepare(batch.shape[1:], step.fit(batch, labels), RUNTIME)(batch)


def test_ss_turns_the_papers_table_1_into_its_table_4():
    flux = (
        np.array([365, 392, 409, 404, 392, 394, 384, 380, 380, 3830, 384, 390, 647, 675, 524])
        * 1e-9
    )
    letters = "BBBBBBBBBCBBBBB"
    sequences, labels = Sliding(4, 4, 4).prepare(RUNTIME)(flux, [*map(ord, letters)])
    table_4 = [
        [365, 392, 409, 404],
        [392, 409, 404, 392],
        [409, 404, 392, 394],
        [404, 392, 394, 384],
    ]
    np.testing.assert_allclose(sequences, np.array(table_4) * 1e-9, rtol=1e-6)
    assert "".join(chr(int(it)) for it in labels) == "CCBB"


def test_ss_gives_the_whole_windows_of_the_papers_tables_2_and_3():
    minutes = np.arange(0, 80, 5)
    windows, _ = Sliding(12, 0, 1).prepare(RUNTIME)(minutes, minutes)
    assert windows[:, [0, -1]].tolist() == [[0, 55], [5, 60], [10, 65], [15, 70]]


@settings(max_examples=40)
@given(
    st.integers(0, 700),
    st.integers(1, 40),
    st.integers(0, 9),
    st.integers(1, 40),
    st.integers(1, 200),
)
def test_ss_agrees_with_a_plain_loop_gaps_included(length, current, jump, future, step):
    series = np.random.default_rng(length).random(length, np.float32)
    series[series < 0.01] = np.nan
    sliding = Sliding(current, jump, future, step)
    sequences, labels = sliding.prepare(RUNTIME)(series, series)
    starts = range(0, length - sliding.length(1) + 1, step)
    np.testing.assert_array_equal(sequences.tolist(), [series[i : i + current] for i in starts])
    np.testing.assert_array_equal(
        labels, [series[i + current + jump :][:future].max() for i in starts]
    )


@pytest.mark.parametrize("sliding", [Sliding(288, 5, 300), Sliding(600, 0, 7, step=3)], ids=str)
def test_ss_keeps_the_sequences_without_a_gap_across_segments_and_blocks(sliding):
    series = np.random.default_rng(0).random(40_000, np.float32)
    series[::3001], series[777] = np.nan, np.inf
    blocks = list(whole_sequences(series, series, sliding, RUNTIME))
    starts, sequences, labels = map(np.concatenate, zip(*blocks, strict=True))
    windows = sliding_window_view(series, sliding.length(1))[:: sliding.step]
    current, future = windows[:, : sliding.current], windows[:, -sliding.future :]
    whole = np.isfinite(current).all(axis=1) & np.isfinite(future).all(axis=1)
    assert len(blocks) > 1
    np.testing.assert_array_equal(starts, np.flatnonzero(whole) * sliding.step)
    assert np.array_equal(sequences, current[whole])
    np.testing.assert_array_equal(labels, future[whole].max(axis=1))


def test_ss_in_a_recipe_gives_each_samples_current_window():
    batch = sliding_window_view(np.arange(9, dtype=np.float32), 4)[:, None]
    np.testing.assert_array_equal(apply(Sequences(), batch), batch[:, 0])


def test_vlt():
    batch = np.random.default_rng(0).random((5, 3, 7), np.float32)
    np.testing.assert_array_equal(apply(LastValues(), batch), batch[:, :, -1])


@pytest.mark.parametrize("steps", [3, 4, 7, 16, 33, 60])
def test_vstat_agrees_with_scipy_even_where_squares_overflow(steps):
    scales = np.array([1e-3, 1, 1e24])[:, None]
    batch = (np.random.default_rng(steps).lognormal(size=(3000, 3, steps)) * scales).astype(
        np.float32
    )
    exact = batch.astype(np.float64)
    statistics = (np.median, np.mean, np.std, stats.skew, stats.kurtosis)
    expected = np.stack([*(it(exact, axis=2) for it in statistics), exact[:, :, -1]], axis=1)
    found = apply(Statistics(), batch).reshape(expected.shape)
    np.testing.assert_allclose(found[:, [0, 1, 2, 5]], expected[:, [0, 1, 2, 5]], rtol=1e-4)
    np.testing.assert_allclose(found[:, 3:5], expected[:, 3:5], atol=1e-3)


@pytest.mark.parametrize("steps", [*range(1, 15), 59, 143])
def test_vstats_median_is_exact_ties_included(steps):
    batch = np.random.default_rng(steps).integers(-steps, steps, (500, 2, steps)).astype(np.float32)
    np.testing.assert_array_equal(apply(Statistics(), batch)[:, :2], np.median(batch, axis=2))


def test_vstat_of_a_lone_spike_agrees_with_scipy_and_a_gap_stays_in_its_channel():
    batch = np.full((1, 2, 60), 1e22, np.float32)
    batch[0, :, 17] = 3e22, np.nan
    spike, gap = apply(Statistics(), batch).reshape(6, 2).T
    exact = batch[0, 0].astype(float)
    np.testing.assert_allclose(
        spike[2:5], [exact.std(), stats.skew(exact), stats.kurtosis(exact)], rtol=1e-5
    )
    assert np.isnan(gap[:5]).all()


def test_a_stage_gives_a_sample_the_same_bits_in_any_batch():
    batch = np.random.default_rng(0).normal(size=(700, 15, 60)).astype(np.float32)
    for step in Statistics(), Intervals():
        transform = step.prepare((15, 60), step.fit(batch, None), Runtime("cpu"))
        np.testing.assert_array_equal(transform(batch)[-1:], transform(batch[-1:]))
        assert transform(batch[:0]).shape == (0, *transform(batch[:1]).shape[1:])


@pytest.mark.parametrize("steps", [1, 60])
def test_vstat_of_a_constant_channel_is_finite(steps):
    vector = apply(Statistics(), np.full((1, 1, steps), 3.7, np.float32))
    np.testing.assert_allclose(vector, [[3.7, 3.7, 0, 0, 0, 3.7]], rtol=1e-6)


def test_intervals_give_the_mean_deviation_and_slope():
    batch = np.random.default_rng(0).normal(5, 1, (300, 2, 20)).astype(np.float32)
    step = Intervals(per_channel=4)
    learnt, features = step.fit(batch, None), apply(step, batch).reshape(300, 2, 4, 3)
    for channel, interval in np.ndindex(2, 4):
        part = batch[
            :, channel, learnt["start"][channel, interval] : learnt["stop"][channel, interval]
        ]
        slope = np.polyfit(np.arange(part.shape[1]), part.T, 1)[0]
        expected = np.column_stack([part.mean(axis=1), part.std(axis=1), slope])
        np.testing.assert_allclose(features[:, channel, interval], expected, atol=1e-5)


def test_relief_finds_features_that_matter_only_together():
    batch = np.random.default_rng(0).normal(size=(600, 8)).astype(np.float32)
    labels = batch[:, 2] * batch[:, 5] > 0
    np.testing.assert_array_equal(apply(Relief(keep=2), batch, labels), batch[:, [2, 5]])


def test_cuda_is_used_only_where_it_really_loads():
    assert Runtime("cpu").provider == CPU
    if RUNTIME.provider == CUDA:
        assert Runtime("cuda").provider == CUDA
    else:
        with pytest.raises(ConfigError, match=r"CUDA did not load .* set device to auto or cpu"):
            _ = Runtime("cuda").provider
