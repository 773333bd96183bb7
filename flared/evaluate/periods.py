"""The periods that are tested, and their folds."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from flared.domain.arrays import Ints, Mask
from flared.domain.times import DAY, parse_time
from flared.store.observations import ObservationStore
from flared.train.training import GAP

# SHARP data begin in this year. The years before it were used to choose settings.
FIRST_TESTED = parse_time("2010-01-01")

# SWAN-SF's five partitions, which much of the literature uses.
PARTITION_EDGES = [
    parse_time(it)
    for it in ("2010-05-01", "2012-03-07", "2013-10-22", "2014-06-08", "2015-03-12", "2019-01-01")
]


def _year(time: int) -> int:
    return datetime.fromtimestamp(time, UTC).year


@dataclass(frozen=True)
class Fold:
    """A test period, and the start of the training period that ends a gap before it."""

    start: int
    end: int
    training_start: int = 0

    @property
    def training(self) -> tuple[int, int]:
        return self.training_start, self.start - GAP

    def in_training(self, times: Ints) -> Mask:
        return Period(*self.training).holds(times)


@dataclass(frozen=True)
class Period:
    start: int
    end: int

    def __str__(self) -> str:
        return "–".join(map(str, sorted({_year(self.start), _year(self.end - 1)})))

    def holds(self, times: ArrayLike) -> Mask:
        return (self.start <= np.asarray(times)) & (np.asarray(times) < self.end)

    def years(self) -> list[Fold]:
        """Each year, to be forecast by a model of all the years before it."""
        new_years = range(_year(self.start) + 1, _year(self.end - 1) + 1)
        edges = [self.start, *(parse_time(f"{it}-01-01") for it in new_years), self.end]
        return [Fold(*it) for it in pairwise(edges)]

    def partitions(self, *, pairs: bool) -> list[Fold]:
        """Each partition but the first, by a model of all before it or of the last before it.

        Without ``pairs``, each year after the last partition counts as a further one.
        """
        edges = PARTITION_EDGES
        folds = [
            Fold(max(start, self.start), min(end, self.end), previous if pairs else 0)
            for previous, start, end in zip(edges, edges[1:], edges[2:], strict=False)
        ]
        if not pairs and self.end > edges[-1]:
            folds += Period(max(self.start, edges[-1]), self.end).years()
        return [it for it in folds if it.end - it.start > DAY]


def covered_periods(store: ObservationStore, start: int, end: int) -> list[Period]:
    """The unbroken stretches of the flare list between two times."""
    periods: list[Period] = []
    for first, last in store.coverage(start)[["start", "end"]].to_numpy().clip(start, end).tolist():
        if periods and first <= periods[-1].end:
            periods[-1] = Period(periods[-1].start, max(last, periods[-1].end))
        else:
            periods.append(Period(first, last))
    return [it for it in periods if it.end - it.start > 4 * DAY]
