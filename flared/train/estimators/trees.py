"""A decision tree, a random forest and a rotation forest."""

from typing import Literal

import numpy as np
from onnx import TensorProto
from pydantic import Field
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.represent.graph import GraphBuilder
from flared.train.estimators.votes import Tree, forest_graph, votes

_GROUP = 3


class _Trees(Options):
    criterion: Literal["gini", "entropy"] = "gini"
    max_depth: int | None = Field(None, ge=1)
    min_samples_leaf: int = Field(1, ge=1)

    def _tree(self, seed: int) -> DecisionTreeClassifier:
        options = self.model_dump(include=set(_Trees.model_fields))
        return DecisionTreeClassifier(**options, random_state=seed)


class DecisionTree(_Trees):
    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1)
        tree = self._tree(seed).fit(flat, labels)
        return forest_graph([Tree.of(tree, np.arange(flat.shape[1]))], features.shape[1:])


class RandomForest(_Trees):
    trees: int = Field(100, ge=1)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1)
        options = self.model_dump(exclude={"trees"})
        forest = RandomForestClassifier(self.trees, **options, random_state=seed).fit(flat, labels)
        columns = np.arange(flat.shape[1])
        return forest_graph([Tree.of(tree, columns) for tree in forest], features.shape[1:])


class RotationForest(_Trees):
    """Each tree sees the principal components of random groups of three features."""

    trees: int = Field(3, ge=1)
    criterion: Literal["gini", "entropy"] = "entropy"

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1).astype(np.float64)
        low, span = flat.min(axis=0), np.ptp(flat, axis=0)
        span[span == 0] = 1
        scaled, random = (flat - low) / span, np.random.default_rng(seed)
        rotations = np.hstack([_rotation(scaled, labels, random) for _ in range(self.trees)])
        rotated = (scaled @ rotations).astype(np.float32)
        forest = [
            Tree.of(self._tree(seed).fit(rotated[:, columns], labels), columns)
            for columns in np.arange(rotated.shape[1]).reshape(self.trees, -1)
        ]
        # In doubles, no rounding that depends on the batch can tip a value over a tree's threshold.
        graph = GraphBuilder(*features.shape[1:])
        sample = graph("Cast", graph("Flatten", graph.input), to=TensorProto.DOUBLE)
        sample = graph("Sub", sample, graph.constant(low, np.float64))
        turned = graph("MatMul", sample, graph.constant(rotations / span[:, None], np.float64))
        return graph.finish(votes(graph, graph("Cast", turned, to=TensorProto.FLOAT), forest))


def _rotation(features: Floats, labels: Mask, random: np.random.Generator) -> Floats:
    """Each group's components come from a random half of the samples of one class, or of both."""
    count = features.shape[1]
    rotation = np.zeros((count, count))
    pools = [np.flatnonzero(it) for it in (labels, ~labels, np.ones_like(labels))]
    for group in np.array_split(random.permutation(count), -(-count // _GROUP)):
        pool = pools[random.integers(len(pools))]
        some = features[np.ix_(random.permutation(pool)[: len(pool) // 2 + 1], group)]
        centred = some - some.mean(axis=0)
        rotation[np.ix_(group, group)] = np.linalg.eigh(centred.T @ centred).eigenvectors
    return rotation
