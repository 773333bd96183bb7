"""aeon is the independent reference. Its code is run uncompiled, on small inputs."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from flared.models.classifier import score
from flared.plugin.runtime import Runtime
from flared.represent.intervals import Intervals
from flared.represent.minirocket import MiniRocket
from flared.represent.rocket import Rocket
from flared.train.estimators.forest import TimeSeriesForest

RUNTIME = Runtime("auto")
WINDOWS = np.random.default_rng(0).normal(0, 0.3, (4, 5, 60)).cumsum(axis=2).astype(np.float32)


@pytest.fixture(scope="module", autouse=True)
def uncompiled():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_DISABLE_JIT", "1")
        pytest.importorskip("aeon")
        yield


def apply(step, learnt, windows=WINDOWS):
    return step.prepare(windows.shape[1:], learnt, RUNTIME)(windows).reshape(len(windows), -1)


def test_rocket_equals_aeons_given_the_same_kernels():
    from benchmarks.rocket import aeons_rocket

    learnt = Rocket(kernels=40).fit(WINDOWS, None)
    expected = aeons_rocket(learnt, WINDOWS).transform(WINDOWS)
    np.testing.assert_allclose(apply(Rocket(), learnt), expected, atol=1e-4)


def test_rockets_kernels_are_drawn_as_aeons_are():
    from aeon.transformations.collection.convolution_based import Rocket as Reference

    learnt = Rocket(kernels=3000).fit(WINDOWS, None)
    taps, lengths, bias, dilation, padding, channels, _ = (
        Reference(3000, random_state=0).fit(WINDOWS).kernels
    )
    weights = learnt["weights"]
    pairs = [
        (weights[weights != 0], taps),
        (weights.any(axis=1).sum(axis=1), lengths),
        (learnt["bias"], bias),
        (learnt["dilation"], dilation),
        (learnt["trim"] > 0, padding == 0),
        (weights.any(axis=2).sum(axis=1), channels),
    ]
    for own, theirs in pairs:
        assert own.mean() == pytest.approx(theirs.mean(), abs=0.1 * float(theirs.std()))
        assert own.std() == pytest.approx(theirs.std(), rel=0.1)


def test_minirocket_equals_aeons_given_the_same_channels_and_biases():
    from benchmarks.rocket import aeons_minirocket

    learnt = MiniRocket().fit(WINDOWS[:2], None)
    reference = aeons_minirocket(learnt, WINDOWS)
    _, _, dilations, counts, _ = reference.parameters
    assert learnt["dilation"][::84].tolist() == dilations.tolist()
    assert learnt["biases"][::84].tolist() == counts.tolist()
    difference = np.abs(apply(MiniRocket(), learnt, WINDOWS[2:]) - reference.transform(WINDOWS[2:]))
    # An output within rounding of its bias may fall on either side.
    assert (difference > 1e-6).mean() < 1e-3


def test_minirockets_biases_equal_aeons_where_neither_has_a_choice():
    from aeon.transformations.collection.convolution_based import MiniRocket as Reference

    only = WINDOWS[:1, :1]
    expected = Reference(1000).fit(only).parameters[-1]
    np.testing.assert_allclose(
        MiniRocket(features=1000).fit(only, None)["bias"], expected, atol=1e-4
    )


def test_interval_features_equal_aeons():
    from aeon.utils.numba.stats import row_mean, row_slope, row_std

    learnt = Intervals(per_channel=4).fit(WINDOWS, None)
    expected = [
        statistic(WINDOWS[:, channel, start : learnt["stop"][channel, place]].astype(float))
        for (channel, place), start in np.ndenumerate(learnt["start"])
        for statistic in (row_mean, row_std, row_slope)
    ]
    np.testing.assert_allclose(apply(Intervals(), learnt), np.transpose(expected), atol=1e-5)


def test_the_forest_ranks_as_aeons_does():
    from aeon.classification.interval_based import TimeSeriesForestClassifier

    windows = np.random.default_rng(0).normal(0, 1, (400, 2, 20)).astype(np.float32)
    labels = np.arange(400) % 2 == 0
    windows[labels, 1, 5:15] += 0.7
    reference = TimeSeriesForestClassifier(n_estimators=30, random_state=0)
    theirs = reference.fit(windows[:200], labels[:200] * 1).predict_proba(windows[200:])[:, 1]
    features = apply(Intervals(), Intervals().fit(windows, None), windows).reshape(400, -1, 3)
    graph = TimeSeriesForest(trees=30, intervals=6).fit(features[:200], labels[:200], 0)
    own = score(RUNTIME.load(graph), features[200:])
    assert np.corrcoef(own, theirs)[0, 1] > 0.85
    skill = roc_auc_score(labels[200:], theirs)
    assert roc_auc_score(labels[200:], own) == pytest.approx(skill, abs=0.04)
