"""A support vector machine with a radial kernel."""

import numpy as np
from pydantic import Field
from sklearn.svm import SVC

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.represent.graph import GraphBuilder


class SupportVectorMachine(Options):
    C: float = Field(1, gt=0)
    tol: float = Field(1e-3, gt=0)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1).astype(np.float64)
        gamma = 1 / (flat.shape[1] * flat.var() or 1)
        machine = SVC(C=self.C, tol=self.tol, gamma=gamma, random_state=seed).fit(flat, labels)

        # As two matrix products, this is many times quicker than ONNX's own SVM operator. Centring
        # keeps 32-bit floats from losing the distances.
        centre = flat.mean(axis=0)
        vectors = (machine.support_vectors_ - centre) * gamma**0.5
        graph = GraphBuilder(*features.shape[1:])
        sample = graph("Mul", graph("Sub", graph("Flatten", graph.input), centre), gamma**0.5)
        # With each one's squared length and a 1 appended, one product gives −|sample − vector|².
        sample = graph("Concat", sample, graph("ReduceSumSquare", sample, [1]), axis=1)
        against = np.vstack([2 * vectors.T, -np.ones(len(vectors)), -(vectors**2).sum(axis=1)])
        kernel = graph("Exp", graph("MatMul", graph("Pad", sample, [0, 0, 0, 1], 1.0), against))
        return graph.finish(graph("Gemm", kernel, machine.dual_coef_.T, machine.intercept_))
