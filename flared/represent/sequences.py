"""SeMiner's Series-to-Sequence (SS) stage."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from flared.domain.arrays import Floats, Ints
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.graph import GraphBuilder

# Few enough that a segment's intermediates stay in the processor's cache.
_SEQUENCES_PER_SEGMENT = 128
_VALUES_PER_BLOCK = 2**22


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

    def graph(self, sequences: int) -> bytes:
        """From segments shaped (batch, channels, length) to their sequences and, given a future
        window, its maximum. Sequences come from the first channel and maxima from the last."""
        length = self.length(sequences)
        graph = GraphBuilder(2 if self.future else 1, length)
        # Repeat the segment, then read it back in rows one step longer: each row starts a step
        # later than the last. It is all block copies, unlike Gather.
        row = length + self.step
        copies = -(-sequences * row // length)
        repeated = graph("Expand", graph.slice(graph.input, 1, 0, 1), [1, copies, length])
        flat = graph.slice(graph("Flatten", repeated), 1, 0, sequences * row)
        rows = graph.slice(graph("Reshape", flat, [-1, row]), 1, 0, self.current)
        if not self.future:
            return graph.finish(rows)
        peak = graph.slice(graph.slice(graph.input, 1, 1, 2), 2, self.current + self.jump, length)
        width = 1
        while width < self.future:
            shift = min(width, self.future - width)
            peak = graph(
                "Max", graph.slice(peak, 2, 0, -shift), graph.slice(peak, 2, shift, length)
            )
            width += shift
        return graph.finish(
            rows, graph("Reshape", graph.slice(peak, 2, 0, length, self.step), [-1])
        )


def series_to_sequences(
    series: Floats, labels: Floats, sliding: Sliding, runtime: Runtime
) -> tuple[Floats, Floats]:
    """Each current window of a series, with the highest label in its future window.

    Gaps (NaN) stay gaps: they show in a sequence, and make the label of a future window NaN.
    """
    count = max((len(series) - sliding.length(1)) // sliding.step + 1, 0)
    per_segment = max(_SEQUENCES_PER_SEGMENT // sliding.step, 1)
    room = -(-max(count, 1) // per_segment) * per_segment
    padding = max(sliding.length(room) - len(series), 0)
    channels = np.pad(np.array([series, labels], np.float32), [(0, 0), (0, padding)])
    segments = sliding_window_view(channels, sliding.length(per_segment), axis=1)
    segments = segments[:, :: per_segment * sliding.step].transpose(1, 0, 2)
    sequences, highest = runtime.load(sliding.graph(per_segment)).outputs(segments, chunk=1)
    return sequences.reshape(-1, sliding.current)[:count], highest.ravel()[:count]


def whole_sequences(
    series: Floats, labels: Floats, sliding: Sliding, runtime: Runtime
) -> Iterator[tuple[Ints, Floats, Floats]]:
    """The starts, sequences and labels that have no gap, a block at a time.

    All of a solar cycle's sequences at once would take gigabytes.
    """
    per_block = max(_VALUES_PER_BLOCK // sliding.current, 1)
    for first in range(0, len(series) - sliding.length(1) + 1, per_block * sliding.step):
        block = slice(first, first + sliding.length(per_block))
        sequences, highest = series_to_sequences(series[block], labels[block], sliding, runtime)
        whole = np.flatnonzero(np.isfinite(sequences).all(axis=1) & np.isfinite(highest))
        if len(whole):
            yield first + whole * sliding.step, sequences[whole], highest[whole]


class Sequences(Step):
    """SS in a recipe. The snapshot has placed the current window, and outcomes give the labels."""

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        channels, steps = shape
        graph = runtime.load(Sliding(current=steps, jump=0, future=0).graph(sequences=1))
        return lambda batch: graph(batch.reshape(-1, 1, steps)).reshape(-1, channels * steps)
