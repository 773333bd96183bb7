"""A time series forest, on the ``intervals`` representation."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field
from sklearn.tree import DecisionTreeClassifier

from flared.domain.arrays import Floats, Ints, Mask
from flared.plugin.options import Options
from flared.represent.graph import GraphBuilder


class TimeSeriesForest(Options):
    """Each tree splits by entropy on the features of its own few intervals."""

    trees: int = Field(100, ge=1)
    intervals: int = Field(28, ge=1)
    min_samples_leaf: int = Field(1, ge=1)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1)
        by_interval = np.arange(flat.shape[1]).reshape(features.shape[1], -1)
        random = np.random.default_rng(seed)
        forest = []
        for _ in range(self.trees):
            columns = random.permutation(by_interval)[: self.intervals].ravel()
            tree = DecisionTreeClassifier(
                criterion="entropy", min_samples_leaf=self.min_samples_leaf, random_state=seed
            )
            forest.append((tree.fit(flat[:, columns], labels), columns))
        return forest_graph(forest, features.shape[1:])


def forest_graph(
    forest: Sequence[tuple[DecisionTreeClassifier, Ints]], shape: tuple[int, ...]
) -> bytes:
    graph = GraphBuilder(*shape)
    return graph.finish(votes(graph, graph("Flatten", graph.input), forest))


def votes(
    graph: GraphBuilder, flat: str, forest: Sequence[tuple[DecisionTreeClassifier, Ints]]
) -> str:
    """The log-odds of the mean vote of trees, each fitted on some columns of a flattened sample."""
    table: dict[str, list[Any]] = defaultdict(list)
    for number, (classifier, columns) in enumerate(forest):
        tree = classifier.tree_
        is_leaf = tree.children_left < 0
        # scikit-learn's thresholds are doubles. Rounding down keeps every float on its own side.
        threshold = tree.threshold.astype(np.float32)
        threshold = np.where(
            threshold > tree.threshold, np.nextafter(threshold, -np.inf), threshold
        )
        columns_of_table = {
            "nodes_treeids": np.full(tree.node_count, number),
            "nodes_nodeids": np.arange(tree.node_count),
            "nodes_modes": np.where(is_leaf, "LEAF", "BRANCH_LEQ"),
            "nodes_featureids": np.where(is_leaf, 0, columns[np.maximum(tree.feature, 0)]),
            "nodes_values": threshold,
            "nodes_truenodeids": np.maximum(tree.children_left, 0),
            "nodes_falsenodeids": np.maximum(tree.children_right, 0),
            "target_treeids": np.full(is_leaf.sum(), number),
            "target_nodeids": np.flatnonzero(is_leaf),
            "target_ids": np.zeros(is_leaf.sum(), int),
            "target_weights": tree.value[is_leaf, 0, 1],
        }
        for name, values in columns_of_table.items():
            table[name] += values.tolist()
    ayes = graph("TreeEnsembleRegressor", flat, domain="ai.onnx.ml", n_targets=1, **table)
    # Half a vote each way keeps a unanimous forest finite.
    odds = graph("Div", graph("Add", ayes, 0.5), graph("Sub", len(forest) + 0.5, ayes))
    return graph("Log", odds)
