"""Each estimator's graph against the model that it stands for."""

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from flared.domain.errors import ConfigError
from flared.models.classifier import score
from flared.models.probability import logistic
from flared.plugin.runtime import Runtime
from flared.represent.networks import CorrelationGraph
from flared.train.estimators.linear import Logistic, Perceptron, Ridge
from flared.train.estimators.neighbours import NearestNeighbours
from flared.train.estimators.neural import Gcn, Lstm, Rnn
from flared.train.estimators.trees import DecisionTree, RandomForest, RotationForest

RUNTIME = Runtime("auto")
RANDOM = np.random.default_rng(0)
FEATURES, UNSEEN = RANDOM.normal(1, 1, (2, 300, 6)).astype(np.float32)
LABELS = FEATURES[:, 0] + FEATURES[:, 1] + RANDOM.normal(0, 0.3, 300) > 2.5


def scores(estimator, features=FEATURES, labels=LABELS, unseen=UNSEEN):
    return score(RUNTIME.load(estimator.fit(features, labels, 0)), unseen)


def share_of(trees):
    return lambda log_odds: (logistic(log_odds) * (trees + 1) - 0.5) / trees


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("estimator", "source", "to_probability"),
    [
        (Logistic(), LogisticRegression(), logistic),
        (Perceptron(epochs=30), MLPClassifier((100, 50), max_iter=30, random_state=0), logistic),
        (NearestNeighbours(), KNeighborsClassifier(), np.asarray),
        (DecisionTree(), DecisionTreeClassifier(random_state=0), share_of(1)),
        (RandomForest(trees=20), RandomForestClassifier(20, random_state=0), share_of(20)),
    ],
    ids=["lr", "mlp", "knn", "dt", "rf"],
)
def test_a_graph_equals_scikit_learns_model(estimator, source, to_probability):
    expected = source.fit(FEATURES.astype(float), LABELS).predict_proba(UNSEEN)[:, 1]
    np.testing.assert_allclose(to_probability(scores(estimator)), expected, atol=1e-5)


def test_the_ridge_graph_equals_scikit_learns():
    source = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-3, 3, 10)))
    expected = source.fit(FEATURES.astype(float), LABELS).decision_function(UNSEEN)
    np.testing.assert_allclose(scores(Ridge()), expected, atol=1e-5)


def test_a_rotation_forests_graph_keeps_its_training_samples_in_their_pure_leaves():
    np.testing.assert_allclose(
        share_of(3)(scores(RotationForest(), unseen=FEATURES)), LABELS, atol=1e-5
    )
    assert roc_auc_score(UNSEEN[:, 0] + UNSEEN[:, 1] > 2.5, scores(RotationForest())) > 0.9


def test_equally_near_neighbours_are_chosen_alike_in_any_batch():
    degrees = np.random.default_rng(0).integers(0, 3, (300, 4)).astype(np.float32)
    graph = RUNTIME.load(NearestNeighbours().fit(degrees, LABELS, 0))
    np.testing.assert_array_equal(graph(degrees, chunk=1), graph(degrees))


def test_raw_keywords_do_not_overflow_the_neighbours_distances():
    huge = scores(NearestNeighbours(), FEATURES * 1e24, unseen=UNSEEN * 1e24)
    np.testing.assert_array_equal(huge, scores(NearestNeighbours()))


@pytest.mark.parametrize("kind", [Lstm, Rnn, Gcn])
def test_a_network_learns_and_its_graph_equals_torchs(kind):
    windows = np.random.default_rng(0).normal(0, 1, (300, 4, 8)).astype(np.float32)
    windows += LABELS[:, None, None]
    if kind is Gcn:
        windows = CorrelationGraph(attributes=True).prepare((4, 8), {}, RUNTIME)(windows)
    estimator = kind(epochs=3, rate=0.01)
    found = scores(estimator, windows, unseen=windows)
    source = estimator.train(windows, LABELS, 0)(torch.tensor(windows)).detach()[:, 0]
    np.testing.assert_allclose(found, source, atol=1e-4)
    assert roc_auc_score(LABELS, found) > 0.9


@pytest.mark.parametrize("kind", [Lstm, Gcn])
def test_a_network_explains_that_it_cannot_read_vectors(kind):
    with pytest.raises(ConfigError, match=r"not samples shaped \(6,\)"):
        scores(kind())
