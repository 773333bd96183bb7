"""A median in ONNX, by a sorting network of Min and Max, which is far quicker than TopK."""

import numpy as np

from flared.represent.graph import GraphBuilder


def median(graph: GraphBuilder, table: str, rows: int) -> str:
    """Of each column of a table, shaped (1, columns).

    Each node has a fixed cost, which is most of the time for a small batch. So the same nodes sort
    the four quarters of a column side by side, and then merge them into two halves.
    """
    spare = -rows % 4
    for count, value in (spare // 2, -np.inf), (spare - spare // 2, np.inf):
        if count:
            table = graph("Pad", table, [0, 0, count, 0], value)
    ranked = _sorted(graph, _rows(graph, table, (rows + spare) // 4))
    halves = [_rows(graph, it, 2) for it in ranked]
    ranked = _merged(graph, [it[0] for it in halves], [it[1] for it in halves])

    # Pair one sorted half with the other, reversed: each pair straddles the middle.
    both, places = graph("Concat", *ranked, axis=0), 2 * np.arange(len(ranked))
    pairs = graph("Gather", both, places), graph("Gather", both, places[::-1] + 1)
    below = graph("Max", *_rows(graph, graph("Min", *pairs), len(ranked)))
    if rows % 2:
        return below
    above = graph("Min", *_rows(graph, graph("Max", *pairs), len(ranked)))
    return graph("Mul", graph("Add", below, above), 0.5)


def _rows(graph: GraphBuilder, table: str, count: int) -> list[str]:
    """In that many equal blocks."""
    return graph.several("Split", count, table, num_outputs=count)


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
