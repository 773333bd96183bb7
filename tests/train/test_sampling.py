from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from flared.domain.errors import ModelError
from flared.plugin.steps import Sampled
from flared.train.sampling.chain import resample
from flared.train.sampling.thinning import DropMinor, Undersample
from flared.train.sampling.timegan import TimeGan
from flared.train.sampling.tomek import Tomek


def run(samplers, windows, labels, peak_flux=None, seed=0):
    labels = np.array(labels, bool)
    peak_flux = labels * 2e-5 if peak_flux is None else np.array(peak_flux)
    return resample(samplers, np.array(windows, np.float32), labels, peak_flux, seed)


def points(*values):
    return np.reshape(values, (-1, 1, 1))


def test_b_and_c_flares_are_dropped_but_not_quiet_a_class_or_unknown_samples():
    peaks = [0, 5e-8, 1e-7, 9e-6, 1e-5, np.nan]
    kept = run([DropMinor()], points(*range(6)), [0, 0, 0, 0, 1, 0], peaks)
    assert kept.rows.tolist() == [0, 1, 4, 5]
    assert kept.synthetic is None


@pytest.mark.parametrize(("limit", "size"), [(None, 10), (4, 4)])
def test_undersampling_is_balanced_and_seeded(limit, size):
    labels = np.arange(100) < 10
    first, again, other = (
        run([Undersample(limit=limit)], points(*range(100)), labels, seed=it).rows
        for it in (0, 0, 1)
    )
    assert np.bincount(labels[np.unique(first)]).tolist() == [size, size]
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize(("drop", "kept"), [("quiet", [0, 1, 3, 4, 5]), ("both", [0, 1, 4, 5])])
def test_tomek_links_are_mutual_neighbours_of_different_classes(drop, kept):
    windows, labels = points(0, 1, 5, 5.1, 9, np.nan), [0, 0, 0, 1, 1, 0]
    assert run([Tomek(drop=drop)], windows, labels).rows.tolist() == kept


def test_later_samplers_see_made_up_windows_as_flaring():
    maker = SimpleNamespace(sample=lambda *_: Sampled(np.arange(1, 8), points(50, 60)))
    kept = run([maker, DropMinor(), Undersample()], points(*range(8)), [0] * 7 + [1])
    assert kept.synthetic.ravel().tolist() == [50, 60]
    assert len(kept.rows) == 4
    assert kept.rows[0] > 0
    assert kept.rows[-1] == 7


@pytest.mark.parametrize(
    "wrong",
    [Sampled(np.array([2])), Sampled(np.ones(2, bool)), Sampled(np.arange(2), np.ones((1, 3)))],
)
def test_a_samplers_wrong_answer_is_refused(wrong):
    with pytest.raises(ModelError, match="must"):
        run([SimpleNamespace(sample=lambda *_: wrong)], points(0, 1), [0, 1])


@pytest.fixture
def ramps():
    """Flaring windows, the first 50, have a level each, and rise in their first channel."""
    random = np.random.default_rng(0)
    windows = random.normal(0, 0.05, (250, 2, 10))
    windows[:50] += random.normal(10, 1, (50, 1, 1))
    windows[:50, 0] += np.linspace(0, 3, 10)
    return windows, np.arange(250) < 50


@pytest.mark.slow
def test_timegan_learns_the_level_spread_and_trend_of_flaring_windows(ramps):
    made = run([TimeGan(iterations=100, hidden=12)], *ramps).synthetic
    assert made.shape == (150, 2, 10)
    np.testing.assert_allclose(made.mean(axis=0), ramps[0][:50].mean(axis=0), atol=0.6)
    assert 0.5 < made[:, 1].mean(axis=1).std() < 1.5
    assert made[:, 1].std(axis=1).mean() < 0.4


@pytest.mark.slow
def test_timegans_windows_differ_from_each_other_and_start_without_a_spike():
    random = np.random.default_rng(0)
    windows = random.normal(size=(300, 8, 1)) + random.normal(0, 0.03, (300, 8, 40)).cumsum(axis=2)
    made = run([TimeGan(iterations=100)], windows, np.arange(300) < 100).synthetic
    assert made.mean(axis=2).std(axis=0).mean() > 0.6
    assert stats.kurtosis(made, axis=2).mean() < 2


def test_timegan_is_seeded_and_stays_within_its_limits(ramps):
    first, again, other = (
        run([TimeGan(iterations=1, limit=60)], *ramps, seed=it).synthetic for it in (0, 0, 1)
    )
    assert len(first) == 10
    assert first.tolist() == again.tolist() != other.tolist()
    assert run([TimeGan()], ramps[0], ~ramps[1]).synthetic is None
