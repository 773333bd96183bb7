"""Which operators onnxruntime's CUDA provider has, at opset 18, and for which types.

The provider's own registry cannot be read without a driver. These facts are from the table that is
generated from it, docs/OperatorKernels.md in microsoft/onnxruntime at commit 008eeb9. Operators and
types that flared has no use for are left out.
"""

import onnx
from onnx import TensorProto

_REAL = {TensorProto.FLOAT, TensorProto.DOUBLE}
_NUMBER = _REAL | {TensorProto.INT32, TensorProto.INT64}
_ANY = _NUMBER | {TensorProto.BOOL, TensorProto.UINT8}
_OPERATORS = [
    (_ANY, "Cast Concat Expand Flatten Gather Identity Reshape Shape Slice Split Squeeze"),
    (_ANY, "ScatterND Transpose Unsqueeze"),
    (_NUMBER, "Abs Add Div Equal Greater Less Max Min Mul Neg Pow ReduceMax ReduceMin ReduceSum"),
    (_NUMBER, "Range Sign Sub Tile TopK"),
    (_REAL, "AveragePool BatchNormalization Clip Conv Exp Gemm GlobalAveragePool GlobalMaxPool"),
    (_REAL, "LSTM Log MatMul MaxPool Pad RNN Reciprocal ReduceMean ReduceSumSquare Relu Resize"),
    (_REAL, "Erf LayerNormalization Sigmoid Softmax Softplus Sqrt Sum Tanh"),
    ({TensorProto.INT64}, "ConstantOfShape"),
    ({TensorProto.BOOL}, "And Not Or Where"),
]
_TYPES = {name: types for types, names in _OPERATORS for name in names.split()}


def without_cuda_kernel(graph):
    """The operators of a serialised graph that have none for the type of their first input."""
    model = onnx.shape_inference.infer_shapes(onnx.load_from_string(graph))
    assert {it.domain: it.version for it in model.opset_import}[""] == 18
    values = [*model.graph.input, *model.graph.value_info, *model.graph.output]
    types = {it.name: it.type.tensor_type.elem_type for it in values}
    types |= {it.name: it.data_type for it in model.graph.initializer}
    return {
        node.op_type
        for node in model.graph.node
        if node.input and types.get(node.input[0]) not in _TYPES.get(node.op_type, ())
    }
