"""Trees as an ONNX graph."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from flared.domain.arrays import Floats, Ints
from flared.represent.graph import GraphBuilder


@dataclass(frozen=True)
class Tree:
    """Arrays by node, the root first.

    A sample goes ``left`` if its value in ``column`` is at most ``threshold``. A leaf's ``left`` is
    negative, and its vote is ``share``.
    """

    left: Ints
    right: Ints
    column: Ints
    threshold: Floats
    share: Floats

    @classmethod
    def of(cls, classifier: Any, columns: Ints) -> Self:
        """A scikit-learn tree that was fitted on some of a sample's columns."""
        tree = classifier.tree_
        column, share = columns[np.maximum(tree.feature, 0)], tree.value[:, 0, 1]
        return cls(tree.children_left, tree.children_right, column, tree.threshold, share)


def forest_graph(forest: Sequence[Tree], shape: tuple[int, ...]) -> bytes:
    graph = GraphBuilder(*shape)
    return graph.finish(votes(graph, graph("Flatten", graph.input), forest))


def votes(graph: GraphBuilder, flat: str, forest: Sequence[Tree]) -> str:
    """The log-odds of the trees' mean vote on a flattened sample."""
    table: dict[str, list[Any]] = defaultdict(list)
    for number, tree in enumerate(forest):
        is_leaf = tree.left < 0
        # Thresholds are doubles. Rounding down keeps every float on its own side.
        threshold = tree.threshold.astype(np.float32)
        threshold = np.where(
            threshold > tree.threshold, np.nextafter(threshold, -np.inf), threshold
        )
        columns_of_table = {
            "nodes_treeids": np.full(len(is_leaf), number),
            "nodes_nodeids": np.arange(len(is_leaf)),
            "nodes_modes": np.where(is_leaf, b"LEAF", b"BRANCH_LEQ"),
            "nodes_featureids": np.where(is_leaf, 0, tree.column),
            "nodes_values": threshold,
            "nodes_truenodeids": np.maximum(tree.left, 0),
            "nodes_falsenodeids": np.maximum(tree.right, 0),
            "target_treeids": np.full(is_leaf.sum(), number),
            "target_nodeids": np.flatnonzero(is_leaf),
            "target_ids": np.zeros(is_leaf.sum(), int),
            "target_weights": tree.share[is_leaf],
        }
        for name, values in columns_of_table.items():
            table[name] += values.tolist()
    ayes = graph("TreeEnsembleRegressor", flat, domain="ai.onnx.ml", n_targets=1, **table)
    # Half a vote each way keeps a unanimous forest finite.
    odds = graph("Div", graph("Add", ayes, 0.5), graph("Sub", len(forest) + 0.5, ayes))
    return graph("Log", odds)
