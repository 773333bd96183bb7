"""VLT and VSTAT: a window as one vector."""

from collections.abc import Iterator
from functools import partial

from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.graph import GraphBuilder

_VALUES_PER_CHUNK = 250_000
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
        last = graph.slice(graph.input, 2, steps - 1, steps)

        def mean(value: str) -> str:
            return graph("ReduceMean", value, [2])

        # Raw keywords reach 1e24, and their squares overflow: work in units of the range.
        shifted = graph("Sub", graph.input, last)
        unit = graph("Max", graph("ReduceMax", graph("Abs", shifted), [2]), _TINY)
        scaled = graph("Div", shifted, unit)
        centre = mean(scaled)
        deviations = graph("Sub", scaled, centre)
        squares = graph("Mul", deviations, deviations)
        variance = mean(squares)
        deviation = graph("Sqrt", variance)
        third = mean(graph("Mul", squares, deviations))
        fourth = mean(graph("Mul", squares, squares))
        squared_variance = graph("Mul", variance, variance)
        excess = graph("Sub", fourth, graph("Mul", squared_variance, 3.0))
        statistics = [
            graph("Reshape", _median(graph, steps), [-1, channels, 1]),
            graph("Add", graph("Mul", centre, unit), last),
            graph("Mul", deviation, unit),
            graph("Div", third, graph("Max", graph("Mul", variance, deviation), _TINY)),
            graph("Div", excess, graph("Max", squared_variance, _TINY)),
            last,
        ]
        vector = graph("Flatten", graph("Concat", *statistics, axis=1))
        chunk = max(_VALUES_PER_CHUNK // (channels * steps), 1)
        return partial(runtime.load(graph.finish(vector)), chunk=chunk)


def _median(graph: GraphBuilder, steps: int) -> str:
    """By a sorting network cut down to its middle outputs, which is far quicker than TopK."""
    by_time = graph("Transpose", graph("Reshape", graph.input, [-1, steps]))
    lanes = graph.several("Split", steps, by_time, axis=0, num_outputs=steps)
    middle = (steps - 1) // 2, steps // 2
    needed, comparisons = set(middle), []
    for low, high in reversed(list(_merge_exchange(steps))):
        if wanted := needed & {low, high}:
            comparisons.append((low, high, wanted))
            needed |= {low, high}
    for low, high, wanted in reversed(comparisons):
        pair = lanes[low], lanes[high]
        for lane in sorted(wanted):
            lanes[lane] = graph("Min" if lane == low else "Max", *pair)
    return graph("Mean", *(lanes[it] for it in middle))


def _merge_exchange(count: int) -> Iterator[tuple[int, int]]:
    """The comparisons of Batcher's sort, for any number of values."""
    top = 1 << max((count - 1).bit_length() - 1, 0)
    stride = top
    while stride:
        span, phase, distance = top, 0, stride
        while distance:
            yield from ((i, i + distance) for i in range(count - distance) if i & stride == phase)
            span, phase, distance = span // 2, stride, span - stride
        stride //= 2
