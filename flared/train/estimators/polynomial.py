"""A support vector machine with a polynomial kernel."""

import numpy as np
from pydantic import Field
from sklearn.svm import SVC

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.represent.graph import GraphBuilder


class PolynomialSvm(Options):
    """The kernel is (1 + x·y / n) ** degree, on n features that are z-scored."""

    degree: int = Field(2, ge=1, le=5)
    C: float = Field(1, gt=0)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1).astype(np.float64)
        centre, spread = flat.mean(axis=0), flat.std(axis=0) * flat.shape[1] ** 0.5
        spread[spread == 0] = 1
        machine = SVC(C=self.C, kernel="poly", degree=self.degree, gamma=1, coef0=1)
        machine.fit((flat - centre) / spread, labels)
        graph = GraphBuilder(*features.shape[1:])
        sample = graph("Div", graph("Sub", graph("Flatten", graph.input), centre), spread)
        product = graph("Gemm", sample, machine.support_vectors_.T, [1.0])
        kernel = graph("Pow", product, float(self.degree))
        return graph.finish(graph("Gemm", kernel, machine.dual_coef_.T, machine.intercept_))
