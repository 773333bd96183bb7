"""A support vector machine with a radial kernel."""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from flared.domain.arrays import Floats, Mask
from flared.represent.graph import GraphBuilder


@dataclass(frozen=True)
class SupportVectorMachine:
    C: float = 1.0
    tol: float = 1e-3

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1).astype(np.float64)
        gamma = 1 / (flat.shape[1] * flat.var())
        machine = SVC(C=self.C, tol=self.tol, gamma=gamma, random_state=seed).fit(flat, labels)

        # As two matrix products, this is many times quicker than ONNX's own SVM operator. Centring
        # keeps 32-bit floats from losing the distances.
        centre = flat.mean(axis=0)
        vectors = (machine.support_vectors_ - centre) * gamma**0.5
        graph = GraphBuilder(*features.shape[1:])
        sample = graph("Mul", graph("Sub", graph("Flatten", graph.input), centre), gamma**0.5)
        closeness = graph("Gemm", sample, 2 * vectors.T, -(vectors**2).sum(axis=1))
        kernel = graph("Exp", graph("Sub", closeness, graph("ReduceSumSquare", sample, [1])))
        return graph.finish(graph("Gemm", kernel, machine.dual_coef_.T, machine.intercept_))
