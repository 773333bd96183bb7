"""The interval features of a time series forest."""

import numpy as np
from onnx import TensorProto
from pydantic import Field

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.chunks import need_series
from flared.represent.graph import GraphBuilder

# Keeps the rounding error of a constant interval out of the square root.
_VARIANCE_FLOOR = 1e-10
_CHUNK = 64


class Intervals(Options, Step):
    """The mean, deviation and slope over random intervals: shaped (samples, intervals, 3)."""

    per_channel: int = Field(32, ge=1, le=10_000)
    min_length: int = Field(3, ge=2)
    seed: int = Field(0, ge=0)

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        need_series("intervals", batch.shape[1:], self.min_length)
        _, channels, steps = batch.shape
        random = np.random.default_rng(self.seed)
        start = random.integers(0, steps - self.min_length + 1, (channels, self.per_channel))
        return {"start": start, "stop": random.integers(start + self.min_length, steps + 1)}

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        start, stop = learnt["start"][:, None, :], learnt["stop"][:, None, :]
        step = np.arange(shape[1])[:, None]
        inside = (start <= step) & (step < stop)
        offsets = inside * (step - (start + stop - 1) / 2)
        graph = GraphBuilder(*shape)
        averaging = graph.constant(inside / (stop - start), np.float64)
        fitting = graph.constant(offsets / (offsets**2).sum(axis=1, keepdims=True), np.float64)

        # In doubles, no rounding that depends on the batch can tip a value over a tree's threshold.
        values = graph(
            "Cast", graph("Transpose", graph.input, perm=[1, 0, 2]), to=TensorProto.DOUBLE
        )
        mean = graph("MatMul", values, averaging)
        squares = graph("MatMul", graph("Mul", values, values), averaging)
        variance = graph("Sub", squares, graph("Mul", mean, mean))
        deviation = graph(
            "Sqrt", graph("Max", variance, graph.constant(_VARIANCE_FLOOR, np.float64))
        )
        features = [
            graph("Unsqueeze", graph("Cast", it, to=TensorProto.FLOAT), [3])
            for it in (mean, deviation, graph("MatMul", values, fitting))
        ]
        by_sample = graph("Transpose", graph("Concat", *features, axis=3), perm=[1, 0, 2, 3])
        flat = graph("Reshape", by_sample, [0, -1, 3])
        return graph.stage(flat, (start.size, 3), runtime, _CHUNK)
