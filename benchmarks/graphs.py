"""The graph representations, beside networkx on one window at a time."""

from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.stats import zscore

from benchmarks.harness import simulated
from benchmarks.harness.cases import Bench, Case, Race, close
from flared.domain.arrays import Floats
from flared.plugin.steps import Step, Transform
from flared.represent.networks import CorrelationGraph, Degrees, DistanceGraph, Eigenmap

Connect = Callable[[Floats], nx.Graph]


def cases(bench: Bench) -> Iterator[Case]:
    kinds = ("Correlation", CorrelationGraph(), correlated), ("Distance", DistanceGraph(), near)
    for name, network, connect in kinds:
        for shape in bench.sizes((30, 15, 60), (1_500, 24, 60), quick=(3, 5, 60)):
            windows = zscore(simulated.windows(shape), axis=2)
            race = partial(Race, size=simulated.describe(shape), baseline="networkx", target=10)
            yield race(
                work=f"{name} graph, degrees",
                ours=partial(chain(network, Degrees(), windows, bench), windows),
                theirs=partial(degrees, connect, windows),
                check=close(),
            )
            yield race(
                work=f"{name} graph, eigenmap",
                ours=partial(chain(network, Eigenmap(), windows, bench), windows),
                theirs=partial(eigenmaps, connect, windows),
                check=partial(same_eigenvectors, connect, windows),
            )


def chain(network: Step, embedding: Step, windows: Floats, bench: Bench) -> Transform:
    first = network.prepare(windows.shape[1:], {}, bench.runtime)
    graphs = first(windows)
    learnt = embedding.fit(graphs, simulated.labels(windows))
    second = embedding.prepare(graphs.shape[1:], learnt, bench.runtime)
    return lambda batch: second(first(batch))


def correlated(window: Floats) -> nx.Graph:
    weights = np.corrcoef(window).clip(0)
    np.fill_diagonal(weights, 0)
    return nx.from_numpy_array(weights)


def near(window: Floats) -> nx.Graph:
    return nx.from_numpy_array(squareform(pdist(window) < 10).astype(float))


def degrees(connect: Connect, windows: Floats) -> Floats:
    return np.array([[degree for _, degree in connect(it).degree] for it in windows])


def laplacian(graph: nx.Graph) -> Floats:
    return nx.laplacian_matrix(graph).toarray()


def eigenmaps(connect: Connect, windows: Floats) -> Floats:
    vectors = np.array([np.linalg.eigh(laplacian(connect(it))).eigenvectors for it in windows])
    return vectors[:, :, ::-1][:, :, : Eigenmap().dimensions]


def same_eigenvectors(connect: Connect, windows: Floats, ours: Floats, theirs: Floats) -> None:
    """Up to what a solver is free to choose: signs, and the basis for a repeated eigenvalue."""
    matrices = np.array([laplacian(connect(it)) for it in windows])
    values = np.vecdot(theirs, matrices @ theirs, axis=1)[:, None]
    np.testing.assert_allclose(matrices @ ours, ours * values, atol=1e-4)
    np.testing.assert_allclose(ours.mT @ ours, theirs.mT @ theirs, atol=1e-4)
