"""The bundled models' weights, put back into scikit-learn and aeon."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
import onnx
import pandas as pd
from aeon.transformations.collection.interval_based import RandomIntervals
from aeon.utils.numba.stats import row_mean, row_slope, row_std
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, Tree

from flared.domain.arrays import Floats
from flared.plugin.steps import Arrays

Scorer = Callable[[Floats], Floats]

_FEATURES = row_mean, row_std, row_slope


def _weights(graph: bytes) -> list[Floats]:
    return [onnx.numpy_helper.to_array(it) for it in onnx.load_from_string(graph).graph.initializer]


def network(graph: bytes) -> Scorer:
    """In numpy: scikit-learn's perceptron has no direct path from its inputs to its outputs."""
    first, first_bias, direct, bias, second = _weights(graph)
    return lambda inputs: np.tanh(inputs @ first + first_bias) @ second + inputs @ direct + bias


def support_vectors(graph: bytes, arrays: Arrays) -> Scorer:
    """By the kernel itself, which is quicker than ``SVC.decision_function``."""
    centre, root, *others, dual, intercept = _weights(graph)
    vectors = max(others, key=np.size)[: len(centre)].T / 2 / root + centre
    return lambda features: rbf_kernel(features, vectors, float(root**2)) @ dual[:, 0] + intercept


def naive_bayes(graph: bytes, arrays: Arrays) -> Scorer:
    quiet, quiet_width, _, flaring, flaring_width, _, constant, count, *_ = _weights(graph)
    bayes = GaussianNB()
    bayes.classes_, bayes.theta_ = np.arange(2), np.array([quiet, flaring], float)
    bayes.var_ = np.array([quiet_width, flaring_width], float) ** 2 / 2
    odds = np.exp(constant + np.diff(np.log(bayes.var_).sum(axis=1))[0] / 2)
    bayes.class_prior_ = np.array([1, odds]) / (1 + odds)
    return lambda features: np.arcsinh(
        np.diff(bayes.predict_joint_log_proba(features))[:, 0] / count
    )


def forest(graph: bytes, arrays: Arrays) -> Scorer:
    """As aeon's forest predicts: each tree has its own ``RandomIntervals``.

    Here those give only the features that the tree splits on, where aeon's would give all 84.
    """
    [node] = (it for it in onnx.load_from_string(graph).graph.node if "Tree" in it.op_type)
    table = {it.name: onnx.helper.get_attribute_value(it) for it in node.attribute}
    nodes, leaves = (
        pd.DataFrame({name[len(kind) :]: it for name, it in table.items() if name.startswith(kind)})
        for kind in ("nodes_", "target_")
    )
    start, stop = arrays["representations.0.start"], arrays["representations.0.stop"]
    blank = RandomIntervals(1, features=row_mean).fit(np.zeros((1, len(start), stop.max())))
    members = []
    for _, own in nodes.merge(leaves, "left", ["treeids", "nodeids"]).groupby("treeids"):
        used = np.unique(own.loc[own["modes"] != b"LEAF", "featureids"])
        intervals = copy(blank)
        intervals.intervals_ = [
            (start[channel, place], stop[channel, place], channel, _FEATURES[feature], 1)
            for channel, place, feature in np.transpose(np.unravel_index(used, (*start.shape, 3)))
        ]
        members.append((intervals, _tree(own, used)))

    def log_odds(windows: Floats) -> Floats:
        ayes: Any = sum(tree.predict_proba(it.transform(windows))[:, 1] for it, tree in members)
        return np.log((ayes + 0.5) / (len(members) + 0.5 - ayes))

    return log_odds


def _tree(table: pd.DataFrame, used: np.ndarray) -> DecisionTreeClassifier:
    nodes, is_leaf = np.zeros(len(table), NODE_DTYPE), table["modes"] == b"LEAF"
    nodes["left_child"] = table["truenodeids"].mask(is_leaf, -1)
    nodes["right_child"] = table["falsenodeids"].mask(is_leaf, -1)
    nodes["feature"], nodes["threshold"] = (
        np.searchsorted(used, table["featureids"]),
        table["values"],
    )
    share = table["weights"].fillna(0).to_numpy()
    values = np.stack([1 - share, share], axis=1)[:, None, :]
    tree = DecisionTreeClassifier()
    tree.n_features_in_, tree.n_outputs_, tree.n_classes_ = len(used), 1, 2
    tree.tree_ = Tree(len(used), np.array([2]), 1)
    tree.tree_.__setstate__(
        {"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": values}
    )
    return tree
