"""Array lookups of what was known when, for a whole batch of times at once."""

import numpy as np
from numpy.typing import ArrayLike

from flared.domain.arrays import Ints, Mask

NONE = -1
NEVER = 2**33

_TIME_BITS = 34


def compound(group: ArrayLike, time: ArrayLike) -> Ints:
    """One integer that sorts by group and then by time."""
    return (np.asarray(group, np.int64) << _TIME_BITS) + np.asarray(time, np.int64)


def split(keys: Ints) -> tuple[Ints, Ints]:
    """The groups and the times of ``compound`` keys."""
    return np.divmod(keys, 1 << _TIME_BITS)


def run_starts(keys: Ints) -> Mask:
    """Which keys differ from the one before."""
    return np.diff(keys, prepend=keys[:1] - 1) != 0


def run_ends(keys: Ints) -> Mask:
    """Which keys differ from the next."""
    return run_starts(keys[::-1])[::-1]


def last_of_each(groups: Ints, *ranks: np.ndarray) -> Ints:
    """For each group in ascending order, the row that sorts last by the ranks in turn."""
    order = np.lexsort((*reversed(ranks), groups))
    return order[run_ends(groups[order])]


def expand(first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every index in each range ``first[i]:stop[i]``, with the ``i`` that it came from."""
    lengths = np.maximum(stop - first, 0)
    owner = np.repeat(np.arange(len(first)), lengths)
    return owner, np.arange(len(owner)) + (first - (np.cumsum(lengths) - lengths))[owner]


def within(ordered: Ints, low: Ints, high: Ints) -> tuple[Ints, Ints]:
    """Pairs ``(i, j)`` such that ``low[i] <= ordered[j] <= high[i]``."""
    return expand(np.searchsorted(ordered, low), np.searchsorted(ordered, high, "right"))


def take(values: np.ndarray, rows: Ints, missing: object = np.nan) -> np.ndarray:
    """``values[rows]``, with ``missing`` where a row is ``NONE``."""
    padding = np.full((1, *values.shape[1:]), missing, values.dtype)
    return np.asarray(np.concatenate([values, padding]).take(rows, axis=0))


class Revisions:
    """Finds the revision of a record that was in force at a time."""

    def __init__(self, keys: Ints, received_at: Ints) -> None:
        order = np.lexsort((received_at, keys))
        # A first entry that matches nothing ends every search.
        self._rows = np.append(NONE, order)
        self._keys = np.append(np.iinfo(np.int64).min, keys[order])
        self._received_at = np.append(0, received_at[order])

    def rows(self, keys: Ints, times: Ints) -> Ints:
        """The row for each key, or ``NONE``. ``times`` broadcasts against ``keys``."""
        wanted, times = keys.ravel(), np.broadcast_to(times, keys.shape).ravel()
        place = np.searchsorted(self._keys, wanted, "right") - 1
        place[self._keys[place] != wanted] = 0
        pending = np.flatnonzero(self._received_at[place] > times)
        while len(pending):
            earlier = place[pending] - 1
            place[pending] = np.where(self._keys[earlier] == wanted[pending], earlier, 0)
            pending = pending[self._received_at[place[pending]] > times[pending]]
        return self._rows[place].reshape(keys.shape)


class Newest:
    """Finds the time of the newest record of a group that had arrived by a time."""

    def __init__(self, groups: Ints, times: Ints, received_at: Ints) -> None:
        arrivals = compound(groups, received_at)
        order = np.argsort(arrivals, kind="stable")
        self._arrivals = arrivals[order]
        self._newest = np.append(NONE, np.maximum.accumulate(compound(groups, times)[order]))

    def time(self, groups: ArrayLike, times: Ints) -> Ints:
        """The newest time for each group, or 0 if none had arrived."""
        place = np.searchsorted(self._arrivals, compound(groups, times), "right")
        return np.maximum(self._newest[place] - compound(groups, 0), 0)
