"""A time series forest's fit and prediction, from windows, beside aeon's."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from aeon.classification.interval_based import TimeSeriesForestClassifier as Reference
from sklearn.metrics import roc_auc_score

from benchmarks.harness import simulated
from benchmarks.harness.cases import Bench, Case, Race
from flared.domain.arrays import Floats, Mask
from flared.models.classifier import score
from flared.models.probability import logistic
from flared.represent.intervals import Intervals
from flared.train.estimators.forest import TimeSeriesForest
from flared.train.estimators.votes import Tree, forest_graph


def cases(bench: Bench) -> Iterator[Case]:
    for warm_up in races(bench, (20, 2, 12), trees=2):
        warm_up.ours()
        warm_up.theirs()
    for shape in bench.sizes((300, 15, 60), (2_000, 24, 60), quick=(500, 2, 12)):
        yield from races(bench, shape, 20 if bench.quick else TimeSeriesForest().trees)


def races(bench: Bench, shape: simulated.Shape, trees: int) -> Iterator[Race]:
    training, unseen = simulated.windows(shape), simulated.windows(shape, seed=1)
    labels, outcomes = simulated.labels(training), simulated.labels(unseen)
    reference = Reference(n_estimators=trees, random_state=0, n_jobs=bench.threads)
    # As many intervals for each tree as aeon takes.
    forest = TimeSeriesForest(trees=trees, intervals=int(np.sqrt(shape[1] * shape[2])))
    models = []

    def fit() -> None:
        learnt = Intervals().fit(training, labels)
        intervals = Intervals().prepare(shape[1:], learnt, bench.runtime)
        graph = bench.runtime.load(forest.fit(intervals(training), labels, seed=0))
        models.append(lambda windows: score(graph, intervals(windows)))

    def ours() -> Floats:
        return logistic(models[-1](unseen))

    def theirs() -> Floats:
        return reference.predict_proba(unseen)[:, 1]

    size = f"{simulated.describe(shape)}, {trees} trees"
    race = partial(Race, size=size, baseline="aeon, compiled", target=10)
    yield race(
        work="TSF fit",
        ours=fit,
        theirs=partial(reference.fit, training, labels * 1),
        check=lambda *_: alike(outcomes, ours(), theirs()),
        once=True,
    )

    def check(own: Floats, aeons: Floats) -> None:
        alike(outcomes, own, aeons)
        unequal = (np.abs(by_flared(reference, unseen, bench) - aeons) > 1e-4).mean()
        assert unequal < 0.01, f"aeon's forest, run by flared, differs on {unequal:.1%}"

    yield race(work="TSF prediction", ours=ours, theirs=theirs, check=check, once=shape[0] > 1000)


def alike(outcomes: Mask, ours: Floats, theirs: Floats) -> None:
    """Each draws its own intervals, so they agree only as two seeds of either would."""
    assert np.corrcoef(ours, theirs)[0, 1] > 0.95, "the forests' probabilities differ"
    skill = roc_auc_score(outcomes, ours) - roc_auc_score(outcomes, theirs)
    assert abs(skill) < 0.02, f"the forests' AUCs differ by {skill:.3f}"


def by_flared(reference: Reference, windows: Floats, bench: Bench) -> Floats:
    """The probabilities of aeon's own trees and intervals, through flared's graphs."""
    spans = [[it[:3] for it in own.intervals_[::3]] for [own] in reference.intervals_]
    pools = [
        sorted({(start, stop) for it in spans for start, stop, own in it if own == channel})
        for channel in range(windows.shape[1])
    ]
    longest = max(map(len, pools))
    pool = np.array([it + [(0, 3)] * (longest - len(it)) for it in pools])
    learnt = {"start": pool[:, :, 0], "stop": pool[:, :, 1]}
    features = Intervals().prepare(windows.shape[1:], learnt, bench.runtime)(windows)
    forest = []
    for tree, own in zip(reference.estimators_, spans, strict=True):
        places = np.array(
            [channel * longest + pools[channel].index((*it,)) for *it, channel in own]
        )
        forest.append(Tree.of(tree, (3 * places[:, None] + np.arange(3)).ravel()))
    log_odds = score(bench.runtime.load(forest_graph(forest, features.shape[1:])), features)
    return (logistic(log_odds) * (len(forest) + 1) - 0.5) / len(forest)
