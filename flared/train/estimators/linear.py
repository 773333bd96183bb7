"""Estimators that are layers of weighted sums."""

import warnings
from collections.abc import Sequence

import numpy as np
from pydantic import Field, PositiveInt
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.represent.graph import GraphBuilder


class Logistic(Options):
    """Logistic regression with an L2 penalty. Scores the log-odds."""

    C: float = Field(1, gt=0)
    iterations: int = Field(100_000, ge=1)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1).astype(np.float64)
        fitted = LogisticRegression(C=self.C, max_iter=self.iterations).fit(flat, labels)
        return _layers(features.shape[1:], [fitted.coef_.T], [fitted.intercept_])


class Ridge(Options):
    """ROCKET's classifier: ridge regression on scaled features, its penalty by leave-one-out."""

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1).astype(np.float64)
        scaler = StandardScaler(copy=False)
        fitted = RidgeClassifierCV(np.logspace(-3, 3, 10)).fit(scaler.fit_transform(flat), labels)
        weights = (fitted.coef_ / scaler.scale_).reshape(-1, 1)
        return _layers(features.shape[1:], [weights], [fitted.intercept_], scaler.mean_)


class Perceptron(Options):
    """A multilayer perceptron with ReLU, trained by Adam. Scores the log-odds."""

    hidden: tuple[PositiveInt, ...] = (100, 50)
    epochs: int = Field(1000, ge=1)
    rate: float = Field(1e-3, gt=0)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        network = MLPClassifier(
            self.hidden, max_iter=self.epochs, learning_rate_init=self.rate, random_state=seed
        )
        # Stopping after the given number of epochs is no fault. Doubles, since unused weights
        # decay to 32-bit denormals, on which a processor is many times slower.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(features.reshape(len(features), -1).astype(np.float64), labels)
        weights = [np.where(np.abs(it) < 1e-20, 0, it) for it in network.coefs_]
        return _layers(features.shape[1:], weights, network.intercepts_)


def _layers(
    shape: tuple[int, ...],
    weights: Sequence[Floats],
    biases: Sequence[Floats],
    centre: Floats | None = None,
) -> bytes:
    graph = GraphBuilder(*shape)
    value = graph("Flatten", graph.input)
    if centre is not None:
        value = graph("Sub", value, centre)
    for depth, layer in enumerate(zip(weights, biases, strict=True)):
        value = graph("Gemm", graph("Relu", value) if depth else value, *layer)
    return graph.finish(value)
