"""Which periods of SHARP records to ask for. The store itself is the only bookmark."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from flared.domain.times import DAY, HOUR

# A slot fills over about 18 minutes, and some come late.
OVERLAP = 2 * HOUR

_STRIDE = HOUR
# An eclipse leaves a gap of up to 72 minutes, which JSOC has too.
_NATURAL_GAP = 2 * _STRIDE


class Period(NamedTuple):
    start: int
    end: int


def in_days(period: Period) -> Iterator[Period]:
    """Pieces of at most a day, newest first.

    None is under half a day, so one that an interruption leaves unfetched shows as a gap.
    """
    start, end = period
    while end - start > DAY:
        piece = Period(end - min(DAY, (end - start) // 2), end)
        yield piece
        end = piece.start
    yield Period(start, end)


def gaps(newest_until: Callable[[int], int | None], within: Period, first: int) -> Iterator[Period]:
    """The gaps that end within a period, newest first, each with some overlap before it.

    The time before the oldest record is a gap only back to ``first``.
    """
    edge = within.end
    while edge > within.start:
        before = newest_until(edge - _STRIDE)
        if before is None:
            if edge - first > _NATURAL_GAP:
                yield Period(first, edge)
            return
        if edge - before > _NATURAL_GAP:
            yield Period(before - OVERLAP, edge)
        edge = before
