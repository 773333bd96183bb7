"""A window as a graph whose nodes are its channels, and that graph's degrees and eigenmap."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ConfigError
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.chunks import in_chunks, need_series

_CHUNK = 512
# Well above rounding error, and well below any real difference.
_NEGLIGIBLE = 1e-7


class _Network(Options, Step):
    """An adjacency matrix. With ``attributes``, each row is followed by its node's series."""

    attributes: bool = False

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        need_series("a graph", shape, 2)

        def connect(batch: Floats) -> Floats:
            adjacency = self._weights(batch.astype(np.float64)) * ~np.eye(shape[0], dtype=bool)
            return np.concatenate([adjacency, batch], axis=2) if self.attributes else adjacency

        return in_chunks(connect, _CHUNK)

    @abstractmethod
    def _weights(self, batch: Floats) -> Floats: ...


class CorrelationGraph(_Network):
    """Edges weighted by Pearson's correlation, where it is above the threshold."""

    threshold: float = Field(0, ge=0, lt=1)

    def _weights(self, batch: Floats) -> Floats:
        centred = batch - batch.mean(axis=2, keepdims=True)
        length = np.linalg.norm(centred, axis=2, keepdims=True)
        unit = centred / np.where(length > 0, length, 1)
        correlation = unit @ unit.mT
        return np.where(correlation > self.threshold + _NEGLIGIBLE, correlation, 0)


class DistanceGraph(_Network):
    """Edges of weight 1 between series whose Euclidean distance is below the threshold."""

    threshold: float = Field(10, gt=0)

    def _weights(self, batch: Floats) -> Floats:
        products = batch @ batch.mT
        squares = np.diagonal(products, axis1=1, axis2=2)
        squared_distance = squares[:, :, None] + squares[:, None, :] - 2 * products
        return (squared_distance < self.threshold**2).astype(np.float64)


class Degrees(Step):
    """How many edges each node has."""

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        count_nodes("degrees", shape)
        return in_chunks(lambda adjacency: (adjacency > 0).sum(axis=2), _CHUNK)


class Eigenmap(Options, Step):
    """The Laplacian's eigenvectors, from the largest eigenvalue down: (nodes, dimensions).

    A solver may return either sign of an eigenvector, and any basis for a repeated eigenvalue.
    A saved random direction settles the first, and a saved random matrix the second.
    """

    dimensions: int = Field(14, ge=1)
    seed: int = Field(0, ge=0)

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        nodes = count_nodes("eigenmap", batch.shape[1:])
        random = np.random.default_rng(self.seed)
        square = random.normal(size=(nodes, nodes))
        referee = (square + square.T) / (5 * np.linalg.norm(square))
        return {"referee": referee, "direction": random.normal(size=nodes)}

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        identity = np.eye(shape[0])

        def embed(adjacency: Floats) -> Floats:
            weights = adjacency.astype(np.float64)
            values, vectors = np.linalg.eigh(identity * weights.sum(axis=2)[:, None] - weights)
            space = np.cumsum(np.diff(values, prepend=-np.inf) > _NEGLIGIBLE, axis=1)
            # Diagonalise the referee within each eigenspace. Its eigenvalues are within ±0.4, so
            # adding each space's number keeps the spaces apart and in order.
            within = (vectors.mT @ learnt["referee"] @ vectors) * (
                space[:, None] == space[..., None]
            )
            vectors = vectors @ np.linalg.eigh(within + identity * space[:, None]).eigenvectors
            vectors *= np.where(learnt["direction"] @ vectors < 0, -1, 1)[:, None]
            return vectors[:, :, ::-1][:, :, : self.dimensions].round(6)

        return in_chunks(embed, _CHUNK)


def count_nodes(name: str, shape: tuple[int, ...]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ConfigError(
            f"{name} reads a graph, not samples shaped {shape}; put correlation-graph or "
            "distance-graph before it, without attributes"
        )
    return shape[0]
