"""The k nearest neighbours."""

import numpy as np
from onnx import TensorProto
from pydantic import Field

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.represent.graph import GraphBuilder


class NearestNeighbours(Options):
    """Scores the share that flared of the nearest training samples, which the graph holds.

    Distances are Euclidean. Of equally near samples, a seeded order decides.
    """

    neighbours: int = Field(5, ge=1)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        order = np.random.default_rng(seed).permutation(len(features))
        flat = features.reshape(len(features), -1)[order]
        graph = GraphBuilder(*features.shape[1:])
        centre = graph.constant(flat.mean(axis=0, dtype=np.float64), np.float64)
        spread = flat.var(axis=0, dtype=np.float64).sum() ** 0.5 or 1.0

        def scaled(value: str) -> str:
            centred = graph("Sub", graph("Cast", value, to=TensorProto.DOUBLE), centre)
            return graph("Div", centred, graph.constant(spread, np.float64))

        sample, known = scaled(graph("Flatten", graph.input)), scaled(graph.constant(flat))
        squares = graph("Transpose", graph("ReduceSumSquare", known, [1]))
        apart = graph("Gemm", sample, known, squares, alpha=-2.0, transB=1)
        # Rounding to 32 bits, away from 0, makes equal distances equal in every batch.
        own = graph("Add", graph("ReduceSumSquare", sample, [1]), graph.constant(1e-4, np.float64))
        rounded = graph("Cast", graph("Add", apart, own), to=TensorProto.FLOAT)
        _, nearest = graph.several("TopK", 2, rounded, [min(self.neighbours, len(flat))], largest=0)
        votes = graph("Gather", labels[order].astype(np.float32), nearest)
        return graph.finish(graph("ReduceMean", votes, [1]))
