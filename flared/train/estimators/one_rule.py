"""OneR: a rule on the single best feature."""

import numpy as np
from onnx import TensorProto
from pydantic import Field

from flared.domain.arrays import Floats, Ints, Mask
from flared.plugin.options import Options
from flared.represent.graph import GraphBuilder


class OneRule(Options):
    """Cuts each feature into intervals, and keeps the feature whose intervals err least.

    An interval holds at least ``min_bucket`` samples of its majority class. A sample's score is the
    share that flared in its interval.
    """

    min_bucket: int = Field(6, ge=1)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        flat = features.reshape(len(features), -1).astype(np.float32)
        rules = [self._rule(column, labels) for column in flat.T]
        best = int(np.argmin([counts.min(axis=1).sum() for _, counts in rules]))
        cuts, counts = rules[best]
        graph = GraphBuilder(*features.shape[1:])
        value = graph.slice(graph("Flatten", graph.input), 1, best, best + 1)
        above = graph("Cast", graph("Greater", value, cuts), to=TensorProto.INT64)
        shares = counts[:, 1] / counts.sum(axis=1)
        return graph.finish(graph("Gather", shares, graph("ReduceSum", above, [1])))

    def _rule(self, values: Floats, labels: Mask) -> tuple[Floats, Ints]:
        """Each interval's upper end, and how many in it were quiet and how many flared."""
        distinct, level = np.unique(values, return_inverse=True)
        at = np.bincount(2 * level + labels, minlength=2 * len(distinct)).reshape(-1, 2)
        before = np.vstack([[0, 0], at.cumsum(axis=0)])
        # For an interval that starts at each value: where each class fills it, and where the next
        # sample of each class is.
        filled, following = (
            np.array([np.searchsorted(it, it + count) for it in before.T]).T.tolist()
            for count in (self.min_bucket, 1)
        )
        totals, edges, last = before.tolist(), [0], len(distinct)
        majorities: list[bool] = []
        while (start := edges[-1]) < last:
            end = min(*filled[start], last)
            flaring = totals[end][1] - totals[start][1] > totals[end][0] - totals[start][0]
            if majorities and majorities[-1] == flaring:
                edges.pop()
            else:
                majorities.append(flaring)
            edges.append(following[end][not flaring] - 1)
        ends = np.array(edges[1:])
        below, beyond = distinct[ends[:-1] - 1], distinct[ends[:-1]]
        midway = below / 2 + beyond / 2
        cuts = np.append(np.where(midway < beyond, midway, below), np.inf)
        return cuts, np.diff(before[edges], axis=0)
