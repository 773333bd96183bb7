"""VLT and VSTAT: a window as one vector."""

from functools import partial

import numpy as np

from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.graph import GraphBuilder
from flared.represent.median import median

_VALUES_PER_CHUNK = 500_000
_TINY = 1e-30


class LastValues(Step):
    """VLT: the newest value of each channel."""

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        graph = GraphBuilder(*shape)
        return runtime.load(graph.finish(graph("Gather", graph.input, shape[-1] - 1, axis=2)))


class Statistics(Step):
    """VSTAT: the median, mean, deviation, skewness, excess kurtosis and last value of each channel.

    The moments are the population's, as scipy's are by default. A constant channel has a skewness
    and a kurtosis of 0. The vector holds all the medians, then all the means, and so on.
    """

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        channels, steps = shape
        graph = GraphBuilder(*shape)
        # A row for each step, so that every operator runs over long rows.
        table = graph("Transpose", graph("Reshape", graph.input, [-1, steps]))
        middle = median(graph, table, steps)
        moments, last = _moments(graph, table, middle, steps), graph.slice(table, 0, -1, steps)
        statistics = graph("Concat", middle, *moments, last, axis=0)
        by_statistic = graph("Reshape", statistics, [6, -1, channels])
        vector = graph("Flatten", graph("Transpose", by_statistic, perm=[1, 0, 2]))
        chunk = _VALUES_PER_CHUNK // (channels * steps)
        return graph.stage(vector, (6 * channels,), runtime, chunk)


def _moments(graph: GraphBuilder, table: str, middle: str, steps: int) -> list[str]:
    """Each column's mean, deviation, skewness and excess kurtosis.

    They come from the moments about the median. That is within a deviation of the mean, so little
    cancels.
    """
    product, less = partial(graph, "Mul"), partial(graph, "Sub")
    mean = partial(graph, "MatMul", graph.constant(np.full((1, steps), 1 / steps)))
    # Raw keywords reach 1e24, and their squares overflow: work in units of the mean distance.
    shifted = less(table, middle)
    unit = graph("Max", mean(graph("Abs", shifted)), _TINY)
    scaled = product(shifted, graph("Reciprocal", unit))
    squares = product(scaled, scaled)
    powers = scaled, squares, product(squares, scaled), product(squares, squares)
    centre, second, third, fourth = map(mean, powers)

    offset = product(centre, centre)
    variance = less(second, offset)
    thrice = product(variance, 3.0)
    third = less(third, product(centre, graph("Add", thrice, offset)))
    fourth = less(fourth, product(product(centre, third), 4.0))
    fourth = less(fourth, product(offset, graph("Sum", thrice, thrice, offset)))
    deviation = graph("Sqrt", variance)
    excess = less(fourth, product(thrice, variance))
    return [
        graph("Add", product(centre, unit), middle),
        product(deviation, unit),
        graph("Div", third, graph("Max", product(variance, deviation), _TINY)),
        graph("Div", excess, graph("Max", product(variance, variance), _TINY)),
    ]
