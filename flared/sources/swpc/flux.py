"""GOES X-ray flux, from the smallest file that closes the gap."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from flared.domain.tables import FLUX
from flared.domain.times import DAY, HOUR, MINUTE
from flared.plugin.sources import Delivery, SourceContext
from flared.sources.swpc.file import SwpcFile
from flared.sources.swpc.parsers import parse_flux

SATELLITES = ("primary", "secondary")
SPANS = {"6-hour": 6 * HOUR, "1-day": DAY, "3-day": 3 * DAY, "7-day": 7 * DAY}

_SMALLEST, _LARGEST = min(SPANS.values()), max(SPANS.values())
# A file may hold a few minutes less than its name says.
_SHORTFALL = 10 * MINUTE
# The newest row is normally 3 to 5 minutes old.
_LATE = 8 * MINUTE
# Eclipses and changes of satellite leave holes up to this long, which SWPC has too.
NATURAL_HOLE = 90 * MINUTE
_MOST_POLLS_BETWEEN_LARGE_TRIES = 16


def flux_path(satellite: str, size: str) -> str:
    return f"goes/{satellite}/xrays-{size}.json"


class _Hole(NamedTuple):
    start: int
    end: int


class FluxSource:
    """Keeps one hole: the period that it lacks and has not yet asked for.

    Reading a file that spans the hole closes it, whether or not the file had flux for it.
    """

    table = FLUX
    stale_after = 15 * MINUTE

    def __init__(self, context: SourceContext) -> None:
        self.interval = context.settings.swpc.poll
        self._context = context
        self._primary, self._secondary = (_files(context, it) for it in SATELLITES)
        self._hole = self._hole_in_store()

    def newest(self) -> int | None:
        return self._context.held.newest(FLUX, self._context.now())

    def fetch(self) -> Iterator[Delivery]:
        file = yield from self._read(self._primary)
        if file is None or self._falls_short(file):
            yield from self._read(self._secondary)

    def _read(self, files: dict[int, SwpcFile]) -> Generator[Delivery, None, SwpcFile | None]:
        """Get one satellite's present flux and fill the hole. Return the first file read."""
        untried, first = list(files), None
        while span := self._choose(untried, has_present=first is not None):
            untried.remove(span)
            before = self.newest()
            if (yield from files[span].read()):
                first = first or files[span]
                self._account(span, before)
            elif files[span].silent and span == _SMALLEST:
                break
        return first

    def _choose(self, untried: list[int], has_present: bool) -> int | None:
        """The file that closes the hole; failing that, the present first and then what helps."""
        closing, helping = [], []
        if hole := self._hole:
            closing = [it for it in SPANS.values() if self._reach(it) <= hole.start] or [_LARGEST]
            helping = [it for it in reversed(SPANS.values()) if self._reach(it) < hole.end]
        wanted = [*closing[:1], *([] if has_present else SPANS.values()), *closing, *helping]
        return next((it for it in wanted if it in untried), None)

    def _account(self, span: int, newest_before: int | None) -> None:
        reach, hole = self._reach(span), self._hole
        if self.newest() != newest_before and (newest_before or 0) < reach:
            hole = _Hole(hole.start if hole else newest_before or 0, reach)
        if hole:
            hole = _Hole(max(hole.start, self._reach(_LARGEST)), min(hole.end, reach))
        self._hole = hole if hole and span != _LARGEST and hole.start < hole.end else None

    def _falls_short(self, file: SwpcFile) -> bool:
        """Whether the file has stopped, or ends in dropouts."""
        now = self._context.now()
        times = file.last.rows["time"].to_numpy() if file.last else np.zeros(0)
        measured = times[times <= now].max(initial=0)
        return bool(measured < max(file.newest_stamp(now), now - _LATE))

    def _reach(self, span: int) -> int:
        return self._context.now() - span + _SHORTFALL

    def _hole_in_store(self) -> _Hole | None:
        since, now = self._reach(_LARGEST), self._context.now()
        times = np.array([since, *self._context.held.current(FLUX, since, now)["time"], now])
        before = np.flatnonzero(np.diff(times) > NATURAL_HOLE)
        return _Hole(int(times[before[0]]), int(times[before[-1] + 1])) if before.size else None


def _files(context: SourceContext, satellite: str) -> dict[int, SwpcFile]:
    def file(size: str) -> SwpcFile:
        path = flux_path(satellite, size)
        if SPANS[size] == _SMALLEST:
            return SwpcFile(context, path, parse_flux)
        return SwpcFile(context, path, parse_flux, _MOST_POLLS_BETWEEN_LARGE_TRIES)

    return {span: file(size) for size, span in SPANS.items()}
