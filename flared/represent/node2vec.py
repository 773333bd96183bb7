"""Node2Vec (Grover and Leskovec, 2016) for a batch of small graphs."""

import numpy as np
from pydantic import Field

from flared.domain.arrays import Floats, Ints, Mask
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.chunks import in_chunks
from flared.represent.networks import count_nodes

_CHUNK = 64
_NEGATIVES = 5
_NOISE_POWER = 0.75


class Node2Vec(Options, Step):
    """Each graph's own embedding, shaped (nodes, dimensions).

    Every graph gets the same saved dice for its walks and the same starting vectors. That makes
    an embedding repeatable, and puts those of different graphs in comparable coordinates.
    """

    dimensions: int = Field(32, ge=1, le=1024)
    length: int = Field(10, ge=2, le=100)
    walks: int = Field(10, ge=1, le=200)
    context: int = Field(10, ge=1)
    p: float = Field(1, gt=0)
    q: float = Field(1, gt=0)
    epochs: int = Field(30, ge=1, le=10_000)
    seed: int = Field(0, ge=0)

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        nodes = count_nodes("node2vec", batch.shape[1:])
        random = np.random.default_rng(self.seed)
        return {
            "dice": random.random((self.length - 1, self.walks * nodes), np.float32),
            "start": random.normal(0, 0.5 / self.dimensions**0.5, (nodes, self.dimensions)),
        }

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        def embed(adjacency: Floats) -> Floats:
            paths = walk(adjacency, learnt["dice"], self.p, self.q)
            # A walk from a node with no edges stays there, and says nothing.
            connected = adjacency.any(axis=2, keepdims=True)
            pairs = count_pairs(paths, shape[0], self.context) * connected
            return skip_gram(pairs, learnt["start"], self.epochs)[0]

        return in_chunks(embed, _CHUNK)


def walk(adjacency: Floats, dice: Floats, p: float, q: float) -> Ints:
    """Walks from each node in turn, shaped (length, graphs, walks).

    An edge's weight is divided by ``p`` if it leads back, and by ``q`` if it leads to a node that
    is not next to the previous one.
    """
    graphs, nodes, _ = adjacency.shape
    itself = np.eye(nodes, dtype=bool)
    weights = np.where(adjacency.any(axis=2, keepdims=True), adjacency, itself)
    bias = np.where(itself, 1 / p, np.where(adjacency > 0, 1, 1 / q)).astype(np.float32)
    graph = np.arange(graphs)[:, None]
    path = [np.tile(np.arange(dice.shape[1]) % nodes, (graphs, 1))]
    # With the choice of next node as the first axis, the sums below run over long rows.
    weights, bias = (np.moveaxis(it, 2, 0).reshape(nodes, -1) for it in (weights, bias))
    for throw in dice:
        chances = weights.take(graph * nodes + path[-1], axis=1)
        if len(path) > 1:
            chances *= bias.take(graph * nodes + path[-2], axis=1)
        for node in range(1, nodes):
            chances[node] += chances[node - 1]
        path.append((chances[:-1] <= throw * chances[-1]).sum(axis=0))
    return np.array(path)


def count_pairs(paths: Ints, nodes: int, context: int) -> Floats:
    """How often two nodes are within ``context`` steps of each other: (graphs, nodes, nodes)."""
    length, graphs, _ = paths.shape
    rows = (np.arange(graphs)[:, None] * nodes + paths) * nodes
    counts = np.zeros(graphs * nodes**2)
    for apart in range(1, min(context + 1, length)):
        counts += np.bincount((rows[:-apart] + paths[apart:]).ravel(), minlength=len(counts))
    ahead = counts.reshape(graphs, nodes, nodes)
    return ahead + ahead.mT


def skip_gram(pairs: Floats, start: Floats, epochs: int) -> tuple[Floats, Floats]:
    """Node and context vectors, by gradient descent on the expected negative-sampling loss.

    A graph has few enough pairs to take them all in each step, so nothing is sampled.
    """
    visits = pairs.sum(axis=2, keepdims=True)
    noise = visits.mT**_NOISE_POWER
    noise /= np.maximum(noise.sum(axis=2, keepdims=True), 1)
    drawn = _NEGATIVES * visits * noise
    pull, weight = (((pairs + sign * drawn) / 2).astype(np.float32) for sign in (-1, 1))
    vectors = np.tile(start.astype(np.float32), (len(pairs), 1, 1))
    contexts = np.zeros_like(vectors)
    for _ in range(epochs):
        contexts += _step(contexts, vectors, pull.mT, weight.mT)
        vectors += _step(vectors, contexts, pull, weight)
    return vectors, contexts


def _step(moving: Floats, fixed: Floats, pull: Floats, weight: Floats) -> Floats:
    """Each vector's step is short enough for the loss's greatest curvature, so none overshoots."""
    slopes = pull - weight * np.tanh(moving @ fixed.mT / 2)
    curvature = weight @ (np.vecdot(fixed, fixed)[..., None] + 1) / 2
    return (slopes * (2 / np.maximum(curvature, 1))) @ fixed
