"""Gaussian naive Bayes."""

import numpy as np
from onnx import TensorProto
from sklearn.naive_bayes import GaussianNB

from flared.domain.arrays import Floats, Mask
from flared.represent.graph import GraphBuilder


class NaiveBayes:
    """Scores the log-odds for each feature, squashed: with correlated features they run to
    hundreds, and a few wild samples would decide the calibration."""

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1).astype(np.float64)
        bayes = GaussianNB().fit(flat, labels)
        graph = GraphBuilder(*features.shape[1:])
        sample = graph("Flatten", graph.input)
        quiet, flaring = (
            graph(
                "ReduceSumSquare", graph("Div", graph("Sub", sample, mean), np.sqrt(2 * var)), [1]
            )
            for mean, var in zip(bayes.theta_, bayes.var_, strict=True)
        )
        constants = np.log(bayes.class_prior_) - np.log(bayes.var_).sum(axis=1) / 2
        log_odds = graph("Add", graph("Sub", quiet, flaring), constants[1] - constants[0])
        return graph.finish(_arcsinh(graph, graph("Div", log_odds, float(flat.shape[1]))))


def _arcsinh(graph: GraphBuilder, value: str) -> str:
    """CUDA has no Asinh. In doubles, the square cannot overflow."""
    wide = graph("Cast", value, to=TensorProto.DOUBLE)
    root = graph("Sqrt", graph("Add", graph("Mul", wide, wide), graph.constant(1.0, np.float64)))
    size = graph("Log", graph("Add", graph("Abs", wide), root))
    return graph("Cast", graph("Mul", graph("Sign", wide), size), to=TensorProto.FLOAT)
