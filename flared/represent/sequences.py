"""SeMiner's Series-to-Sequence (SS) stage."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from flared.domain.arrays import Floats, Ints
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.graph import GraphBuilder

_VALUES_PER_BLOCK = 2**22
_VALUES_PER_CHUNK = 2**16
_LABELS_PER_SEGMENT = 2**12


@dataclass(frozen=True)
class Sliding:
    """The sizes of the current window, the jump and the future window, and the step, in samples."""

    current: int
    jump: int
    future: int
    step: int = 1

    def length(self, sequences: int) -> int:
        """How many samples give that many sequences."""
        return (sequences - 1) * self.step + self.current + self.jump + self.future

    def prepare(self, runtime: Runtime) -> Callable[[Floats, Floats], tuple[Floats, Floats]]:
        """From a series and its labels, each current window and its future window's highest label.

        Gaps (NaN) stay gaps: they show in a sequence, and make the label of a future window NaN.
        """
        windows = _windows(self.current, self.step, runtime)
        maxima = _running_maximum(self.future, runtime)

        def cut(series: Floats, labels: Floats) -> tuple[Floats, Floats]:
            count = max((len(series) - self.length(1)) // self.step + 1, 0)
            highest = maxima(labels[self.current + self.jump :])[:: self.step]
            return windows(series)[:count], highest[:count]

        return cut


def _windows(width: int, step: int, runtime: Runtime) -> Transform:
    """Repeat a segment, then read it in rows a step longer: each starts a step later than the last.

    That is one block copy for each window, unlike Gather. The rows' spare ends stay, out of view.
    """
    # Longer segments mean longer spare ends, and shorter ones more overlap to send to the graph.
    rows = max(isqrt(width // step), 1)
    length = width + rows * step
    graph = GraphBuilder(length)
    filler = graph.slice(graph.input, 1, 0, rows * step)
    repeated = graph("Concat", *[graph.input] * rows, filler, axis=1)
    repeat = graph.stage(repeated, (rows * (length + step),), runtime, _VALUES_PER_CHUNK // length)

    def windows(series: Floats) -> Floats:
        return repeat(_segments(series, length, rows * step)).reshape(-1, length + step)[:, :width]

    return windows


def _running_maximum(width: int, runtime: Runtime) -> Transform:
    """Of ``width`` values from each one on. Each pass doubles how many a maximum covers."""
    length = _LABELS_PER_SEGMENT + width
    graph = GraphBuilder(length)
    peak, covered = graph.input, 1
    while covered < width:
        shift = min(covered, width - covered)
        peak = graph("Max", graph.slice(peak, 1, 0, -shift), graph.slice(peak, 1, shift, length))
        covered += shift
    peak = graph.slice(peak, 1, 0, _LABELS_PER_SEGMENT)
    maxima = graph.stage(peak, (_LABELS_PER_SEGMENT,), runtime, _VALUES_PER_CHUNK // length)
    return lambda labels: maxima(_segments(labels, length, _LABELS_PER_SEGMENT)).ravel()


def _segments(series: Floats, length: int, apart: int) -> Floats:
    """A view of overlapping segments, with zeros past the series' end."""
    padded = np.concatenate([series, np.zeros(length)], dtype=np.float32)
    return sliding_window_view(padded, length)[::apart]


def whole_sequences(
    series: Floats, labels: Floats, sliding: Sliding, runtime: Runtime
) -> Iterator[tuple[Ints, Floats, Floats]]:
    """The starts, sequences and labels that have no gap, a block at a time.

    All of a solar cycle's sequences at once would take gigabytes.
    """
    cut, per_block = sliding.prepare(runtime), max(_VALUES_PER_BLOCK // sliding.current, 1)
    gaps_before = np.cumsum(np.append(0, ~np.isfinite(series)))
    for first in range(0, len(series) - sliding.length(1) + 1, per_block * sliding.step):
        block = slice(first, first + sliding.length(per_block))
        sequences, highest = cut(series[block], labels[block])
        starts = first + np.arange(len(sequences)) * sliding.step
        gaps = gaps_before[starts + sliding.current] - gaps_before[starts]
        if len(whole := np.flatnonzero((gaps == 0) & np.isfinite(highest))):
            yield starts[whole], sequences[whole], highest[whole]


class Sequences(Step):
    """SS in a recipe. The snapshot has placed the current window, and outcomes give the labels."""

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        return lambda batch: batch.reshape(-1, np.prod(shape)).astype(np.float32, copy=False)
