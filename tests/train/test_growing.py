"""The forest's own trees, against scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier

from flared.train.estimators.growing import grow


def disorder(labels, goes_left):
    sides = labels[goes_left], labels[~goes_left]
    return sum(len(it) * entropy([it.sum(), (~it).sum()]) for it in sides)


def check_node(tree, node, samples, labels, columns, min_leaf):
    """Equally good splits are many, so each is compared by its entropy."""
    stump = DecisionTreeClassifier(
        criterion="entropy", max_depth=1, min_samples_leaf=min_leaf, random_state=0
    )
    best = stump.fit(samples[:, columns], labels).tree_
    assert tree.share[node] == pytest.approx(labels.mean())
    assert (tree.left[node] < 0) == (best.node_count == 1)
    if tree.left[node] < 0:
        return
    values = samples[:, tree.column[node]].astype(float)
    goes_left = values <= tree.threshold[node]
    assert tree.threshold[node] == (values[goes_left].max() + values[~goes_left].min()) / 2
    theirs = samples[:, columns[best.feature[0]]] <= best.threshold[0]
    assert tree.column[node] in columns
    assert min(goes_left.sum(), (~goes_left).sum()) >= min_leaf
    assert disorder(labels, goes_left) == pytest.approx(disorder(labels, theirs))
    for child, rows in (tree.left[node], goes_left), (tree.right[node], ~goes_left):
        check_node(tree, child, samples[rows], labels[rows], columns, min_leaf)


@settings(max_examples=25)
@given(st.integers(1, 60), st.sampled_from([1, 2, 5, 1000]), st.integers(1, 6), st.integers(0, 99))
def test_each_split_is_as_good_as_scikit_learns_ties_included(count, levels, min_leaf, seed):
    random = np.random.default_rng(seed)
    samples = random.integers(levels, size=(count, 6)).astype(np.float32)
    labels = samples[:, 0] / levels + random.normal(0, 0.5, count) > 0.5
    columns = np.array([[0, 1, 2], [5, 3, 0], [4, 3, 2]])
    for tree, own in zip(grow(samples, labels, columns, min_leaf), columns, strict=True):
        check_node(tree, 0, samples, labels, own, min_leaf)


@pytest.mark.parametrize("count", [3_000, 50_000], ids=["32-bit keys", "64-bit keys"])
def test_so_is_each_split_of_a_large_tree(count):
    random = np.random.default_rng(0)
    samples, columns = random.normal(size=(count, 3)).astype(np.float32), np.arange(3)
    labels = samples.sum(axis=1) + random.normal(size=count) > 1
    [tree] = grow(samples, labels, columns[None], count // 20)
    assert len(tree.left) > 20
    check_node(tree, 0, samples, labels, columns, count // 20)
