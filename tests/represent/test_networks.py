import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import cdist

from flared.domain.errors import ConfigError
from flared.represent.minirocket import MiniRocket
from flared.represent.networks import CorrelationGraph, Degrees, DistanceGraph, Eigenmap
from flared.represent.node2vec import Node2Vec, count_pairs, skip_gram, walk
from flared.represent.rocket import Rocket
from flared.represent.shapelets import Shapelets

WINDOWS = np.random.default_rng(0).normal(0, 0.3, (70, 8, 30)).cumsum(axis=2).astype(np.float32)
LABELS = np.arange(70) % 2 == 0
APART = ~np.eye(8, dtype=bool)
# Two groups of four, each fully connected: every eigenvalue is repeated.
CLIQUES = (np.kron(np.eye(2), np.ones((4, 4))) * APART)[None].astype(np.float32)


def fitted(step, batch):
    return step.prepare(batch.shape[1:], step.fit(batch, LABELS[: len(batch)]), None)


def apply(step, batch):
    return fitted(step, batch)(batch)


def test_graphs_and_degrees_agree_with_numpy_and_scipy():
    correlation, distance = (
        apply(it, WINDOWS) for it in (CorrelationGraph(), DistanceGraph(threshold=5))
    )
    expected = np.array([np.corrcoef(it).clip(0) * APART for it in WINDOWS])
    np.testing.assert_allclose(correlation, expected, atol=1e-6)
    np.testing.assert_array_equal(distance, [(cdist(it, it) < 5) * APART for it in WINDOWS])
    np.testing.assert_array_equal(apply(Degrees(), correlation), (expected > 0).sum(axis=2))


def test_a_constant_channel_correlates_with_nothing():
    windows = WINDOWS.copy()
    windows[:, :2] = 0.1
    assert not apply(CorrelationGraph(), windows)[:, :2].any()


@pytest.mark.parametrize("graph", [CorrelationGraph(), DistanceGraph(threshold=5)])
def test_an_eigenmap_holds_the_eigenvectors_of_the_largest_eigenvalues(graph):
    graphs = apply(graph, WINDOWS)
    for adjacency, vectors in zip(graphs, apply(Eigenmap(dimensions=5), graphs), strict=True):
        matrix = laplacian(adjacency.astype(float))
        values = np.linalg.eigvalsh(matrix)[::-1][:5]
        np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=2e-5)
        np.testing.assert_allclose(vectors.T @ vectors, np.eye(5), atol=1e-5)


def test_an_eigenmap_does_not_depend_on_the_basis_that_the_solver_picks():
    noise = np.random.default_rng(0).normal(0, 1e-12, (20, 8, 8))
    graphs = CLIQUES + noise + noise.mT
    raw = np.linalg.eigh([laplacian(it) for it in graphs]).eigenvectors
    assert np.ptp(np.abs(raw), axis=0).max() > 0.5
    assert np.ptp(apply(Eigenmap(), graphs), axis=0).max() < 2e-6


def test_walks_follow_weights_and_both_biases():
    # A triangle 0-1-2, with a tail 1-3 of twice the weight, and a lone node 4.
    adjacency = np.zeros((1, 5, 5), np.float32)
    adjacency[0, [0, 0, 1, 1], [1, 2, 2, 3]] = 1, 1, 1, 2
    dice = np.random.default_rng(0).random((2, 100_000), np.float32)
    paths = walk(adjacency + adjacency.mT, dice, p=0.5, q=4)[:, 0]
    onward = paths[2, (paths[0] == 0) & (paths[1] == 1)]
    expected = np.array([1 / 0.5, 0, 1, 2 / 4, 0]) / 3.5
    np.testing.assert_allclose(np.bincount(onward, minlength=5) / len(onward), expected, atol=0.02)
    assert (paths[:, paths[0] == 4] == 4).all()


def test_pairs_are_counted_within_the_context():
    pairs = count_pairs(np.reshape([0, 1, 2, 1], (4, 1, 1)), nodes=3, context=2)
    assert pairs[0].tolist() == [[0, 1, 1], [1, 2, 2], [1, 2, 0]]


def test_skip_gram_reaches_the_known_optimum_of_negative_sampling():
    random = np.random.default_rng(0)
    pairs = random.integers(20, 200, (1, 6, 6)).astype(float)
    pairs += pairs.mT
    visits = pairs[0].sum(axis=1)
    vectors, contexts = skip_gram(pairs, random.normal(0, 0.1, (6, 32)), 3000)
    shifted_pmi = np.log(pairs / (5 * np.outer(visits, visits**0.75 / (visits**0.75).sum())))
    np.testing.assert_allclose(vectors @ contexts.mT, shifted_pmi, atol=0.02)


def test_node2vec_puts_connected_nodes_together_and_stays_bounded():
    [vectors] = apply(Node2Vec(), CLIQUES)
    distance = cdist(vectors, vectors)
    assert distance[CLIQUES[0] > 0].max() < distance[:4, 4:].min()
    assert np.abs(apply(Node2Vec(), apply(DistanceGraph(threshold=4), WINDOWS))).max() < 5


@pytest.mark.parametrize(
    "steps",
    [
        [CorrelationGraph(attributes=True)],
        [CorrelationGraph(), Degrees()],
        [DistanceGraph(threshold=5), Eigenmap()],
        [CorrelationGraph(), Node2Vec(p=2, q=0.5)],
        [Rocket(kernels=50)],
        [MiniRocket(features=500)],
        [Shapelets()],
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)
def test_a_window_gets_the_same_bits_in_any_batch_and_a_gap_stays_a_gap(steps):
    together = WINDOWS.copy()
    together[3, 2, 1] = np.nan
    alone = together[:, None]
    for step in steps:
        transform = fitted(step, together)
        together, alone = transform(together), [transform(it) for it in alone]
    np.testing.assert_array_equal(np.concatenate(alone), together)
    assert np.isnan(together[3]).all()
    assert np.isfinite(np.delete(together, 3, axis=0)).all()


@pytest.mark.parametrize("step", [Degrees(), Eigenmap(), Node2Vec(), Rocket(), MiniRocket()])
def test_a_step_explains_a_shape_that_it_cannot_read(step):
    with pytest.raises(ConfigError, match=r"not samples shaped \(8, 5\)"):
        apply(step, WINDOWS[:, :, :5])
