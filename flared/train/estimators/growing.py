"""Many trees on the same samples, each split being the best by entropy, as in scikit-learn.

Columns are ranked once for all the trees, and several trees grow together, a level at a time. Of
the cuts that send equally many samples left, the best sends the most flares or the fewest, since
entropy is concave. So entropy is worked out for two columns at each place, not for all of them.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy

from flared.domain.arrays import Floats, Ints, Mask
from flared.train.estimators.votes import Tree

# Enough to hide the cost of a call to numpy, and few enough to stay in the cache.
_ROWS_AT_ONCE = 4096


def grow(samples: Floats, labels: Mask, columns: Ints, min_leaf: int) -> list[Tree]:
    """A tree for each row of ``columns``, which reads only those."""
    grower, together = _Grower(samples, labels, min_leaf), max(_ROWS_AT_ONCE // len(samples), 1)
    starts = range(0, len(columns), together)
    return [tree for it in starts for tree in grower.trees(columns[it : it + together])]


class _Grower:
    def __init__(self, samples: Floats, labels: Mask, min_leaf: int) -> None:
        self._count, self._min_leaf = len(samples), min_leaf
        self._x_log_x = xlogy(np.arange(self._count + 1), np.arange(self._count + 1))
        self._sorted = np.array(samples.T, np.float32, order="C")
        # A key packs a node, a rank and a label, so that one sort orders a column in every node.
        narrow = self._count * max(self._count, _ROWS_AT_ONCE) < 2**31
        self._keys = np.zeros(self._sorted.shape, np.int32 if narrow else np.int64)
        places = np.arange(1, self._count, dtype=self._keys.dtype)
        for keys, values in zip(self._keys, self._sorted, strict=True):
            order = values.argsort()
            values[:] = values[order]
            # Equal values share the rank of the first of them.
            keys[order[1:]] = np.maximum.accumulate((values[1:] > values[:-1]) * places)
        self._keys *= 2
        self._keys += labels

    def trees(self, columns: Ints) -> Iterator[Tree]:
        keys = np.hstack(list(self._keys[columns]))
        room, rows = 2 * keys.shape[1], np.arange(keys.shape[1])
        owner, left, column = np.full((3, room), -1)
        threshold, share = np.zeros((2, room))
        # The nodes of this level, and for each row that is still in one of them, which.
        level, place = np.arange(len(columns)), rows // self._count
        owner[level] = level
        while len(level):
            sizes = np.bincount(place)
            flares = np.bincount(place, keys[0, rows] & 1).astype(int)
            share[level], made = flares / sizes, level[-1] + 1
            mixed = (flares > 0) & (flares < sizes) & (sizes >= 2 * self._min_leaf)
            level, rows, place = _only(mixed, level, rows, place)
            cut, best, ranks = self._cuts(keys.take(rows, 1), place, sizes[mixed], flares[mixed])
            level, rows, place = _only(cut, level, rows, place)
            children = made + np.arange(2 * len(level))
            left[level], owner[children] = children[::2], owner[level].repeat(2)
            column[level] = columns[owner[level], best]
            threshold[level] = self._sorted[column[level], ranks].mean(axis=0, dtype=float)
            level, place = children, 2 * place + (keys[best[place], rows] // 2 > ranks[0, place])
        for tree in range(len(columns)):
            own = np.flatnonzero(owner == tree)
            first = np.where(left[own] < 0, -1, np.searchsorted(own, left[own]))
            yield Tree(first, first + (first > 0), column[own], threshold[own], share[own])

    def _cuts(self, keys: Ints, place: Ints, sizes: Ints, flares: Ints) -> tuple[Mask, Ints, Ints]:
        """Which nodes can be cut; and for those, the best column and the ranks on either side."""
        keys += (2 * self._count * place).astype(keys.dtype)
        keys.sort()
        # Counts of flares, in the narrowest integers that hold them with a bar added.
        narrowest = np.min_scalar_type(-2 * len(place) - 2)
        passed = np.cumsum(keys & 1, axis=1, dtype=keys.dtype).astype(narrowest)
        ranks = np.right_shift(keys, 1, out=keys)
        # There is no cut between equal values: a count too large to win bars those places.
        barred = np.zeros_like(passed)
        barred[:, :-1] = ranks[:, 1:] == ranks[:, :-1]
        barred *= len(place) + 1
        extremes = np.array([(passed - barred).max(axis=0), (passed + barred).min(axis=0)])

        node, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
        sent = np.arange(len(node)) - starts[node] + 1
        sent_flares = extremes - (np.cumsum(flares) - flares)[node]
        kept, kept_flares = sizes[node] - sent, flares[node] - sent_flares
        entropy = self._entropy(sent, sent_flares) + self._entropy(kept, kept_flares)
        entropy[:, (np.minimum(sent, kept) < self._min_leaf) | (extremes[0] < 0)] = np.inf

        least = entropy.min(axis=0)
        nodes_least = np.minimum.reduceat(least, starts)
        found, lowest = np.isfinite(nodes_least), np.flatnonzero(least == nodes_least[node])
        cut = lowest[np.searchsorted(lowest, starts[found])]
        wanted = extremes[entropy[:, cut].argmin(axis=0), cut]
        best = ((passed[:, cut] == wanted) & (barred[:, cut] == 0)).argmax(axis=0)
        return found, best, ranks[best, [cut, cut + 1]] % self._count

    def _entropy(self, samples: Ints, flares: Ints) -> Floats:
        """Times the number of samples."""
        whole, flaring, quiet = (
            self._x_log_x.take(it, mode="clip") for it in (samples, flares, samples - flares)
        )
        return whole - flaring - quiet


def _only(wanted: Mask, level: Ints, rows: Ints, place: Ints) -> tuple[Ints, Ints, Ints]:
    staying = wanted[place]
    return level[wanted], rows[staying], (np.cumsum(wanted) - 1)[place[staying]]
