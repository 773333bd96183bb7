"""Building ONNX graphs."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from flared.domain.arrays import Floats
from flared.plugin.runtime import CUDA, Runtime
from flared.plugin.steps import Transform

# onnxruntime refuses onnx's newest opset; every provider has kernels for these.
_OPSETS = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 3)]
_IR_VERSION = 9
# A GPU has no small cache to stay within, and pays for each launch of a kernel.
_CHUNKS_AT_ONCE_ON_CUDA = 32


class GraphBuilder:
    """A graph whose one input is a batch of 32-bit float samples. Values are passed by name."""

    input = "input"

    def __init__(self, *sample_shape: int) -> None:
        self._shape: list[str | int] = ["batch", *sample_shape]
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input that is not a name becomes a constant."""
        return self.several(operator, 1, *inputs, **attributes)[0]

    def several(self, operator: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        """Add a node with several outputs."""
        names = [it if isinstance(it, str) else self.constant(it) for it in inputs]
        outputs = [f"v{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def constant(self, value: Any, float_type: type[np.floating[Any]] = np.float32) -> str:
        array = np.asarray(value)
        array = array.astype(float_type if array.dtype.kind == "f" else np.int64)
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def slice(self, value: str, axis: int, start: int, stop: int, step: int = 1) -> str:
        return self("Slice", value, [start], [stop], [axis], [step])

    def finish(self, *outputs: str) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "flared",
            [helper.make_tensor_value_info(self.input, TensorProto.FLOAT, self._shape)],
            [helper.make_tensor_value_info(it, TensorProto.FLOAT, None) for it in outputs],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=_OPSETS, ir_version=_IR_VERSION)
        return model.SerializeToString()

    def stage(self, output: str, shape: tuple[int, ...], runtime: Runtime, chunk: int) -> Transform:
        """Load the graph, as a transform that makes samples of the given shape.

        It works on ``chunk`` samples at a time, so that intermediates stay in the cache, and writes
        each result once, in its place.
        """
        graph = runtime.load(self.finish(output))
        size = max(chunk, 1) * (_CHUNKS_AT_ONCE_ON_CUDA if runtime.provider == CUDA else 1)

        def transform(batch: Floats) -> Floats:
            made = np.empty((len(batch), *shape), np.float32)
            for first in range(0, len(batch), size):
                graph.fill(made[first : first + size], batch[first : first + size])
            return made

        return transform
