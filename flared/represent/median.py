"""A median in ONNX, by a sorting network of Min and Max, which is far quicker than TopK."""

import numpy as np

from flared.represent.graph import GraphBuilder

# This many parts of a column are sorted side by side, by the same nodes. Each node has a fixed
# cost, which is most of the time for a small batch.
_PARTS = 4


def median(graph: GraphBuilder, table: str, rows: int) -> str:
    """Of each column of a table, shaped (1, columns)."""
    spare = -rows % _PARTS
    for count, value in (spare // 2, -np.inf), (spare - spare // 2, np.inf):
        if count:
            table = graph("Pad", table, [0, 0, count, 0], value)
    per_part = (rows + spare) // _PARTS
    ranked = _sorted(graph, graph.several("Split", per_part, table, num_outputs=per_part))
    for _ in range(_PARTS.bit_length() - 2):
        ranked = _merged(graph, *_halves(graph, ranked))

    # Pair one sorted half with the other, reversed: each pair straddles the middle.
    first, second = _halves(graph, ranked)
    rising, falling = graph("Concat", *first, axis=0), graph("Concat", *second[::-1], axis=0)
    below = graph("ReduceMax", graph("Min", rising, falling), [0])
    if rows % 2:
        return below
    above = graph("ReduceMin", graph("Max", rising, falling), [0])
    return graph("Mul", graph("Add", below, above), 0.5)


def _halves(graph: GraphBuilder, values: list[str]) -> tuple[list[str], list[str]]:
    pairs = [graph.several("Split", 2, it, num_outputs=2) for it in values]
    return [it[0] for it in pairs], [it[1] for it in pairs]


def _sorted(graph: GraphBuilder, values: list[str]) -> list[str]:
    if not (half := len(values) // 2):
        return values
    return _merged(graph, _sorted(graph, values[:half]), _sorted(graph, values[half:]))


def _merged(graph: GraphBuilder, first: list[str], second: list[str]) -> list[str]:
    """Batcher's odd-even merge, of two sorted lists of any lengths."""
    if not first or not second:
        return first + second
    if len(first) == len(second) == 1:
        return [graph(it, *first, *second) for it in ("Min", "Max")]
    (lowest, *even), odd = (_merged(graph, first[it::2], second[it::2]) for it in (0, 1))
    pairs = [graph(it, *pair) for pair in zip(even, odd, strict=False) for it in ("Min", "Max")]
    return [lowest, *pairs, *even[len(odd) :], *odd[len(even) :]]
