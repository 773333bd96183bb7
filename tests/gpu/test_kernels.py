"""The graphs keep to what CUDA has, so that no value goes back to the CPU midway. Needs no GPU."""

import numpy as np
import pytest
from onnx import TensorProto

from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.represent.graph import GraphBuilder
from flared.represent.intervals import Intervals
from flared.represent.sequences import Sliding
from flared.represent.vectors import LastValues, Statistics
from tests.support import ROOT
from tests.support.kernels import without_cuda_kernel

WINDOWS = np.random.default_rng(0).normal(size=(40, 3, 9)).astype(np.float32)
LABELS = np.arange(40) % 2 == 0
TREES = {"TreeEnsembleRegressor"}
BUNDLED = ROOT / "flared" / "models" / "bundled"
REGISTRY = Registry.built_in()


class Recorder(Runtime):
    def __init__(self):
        super().__init__("cpu")
        self.graphs = []

    def load(self, graph):
        self.graphs.append(graph)
        return super().load(graph)


def test_the_stages():
    runtime = Recorder()
    Sliding(288, 3, 100).prepare(runtime)
    for step in LastValues(), Statistics(), Intervals():
        step.prepare((3, 9), step.fit(WINDOWS, LABELS), runtime)
    Statistics().prepare((3, 60), {}, runtime)
    assert [without_cuda_kernel(it) for it in runtime.graphs] == [set()] * 6


@pytest.mark.parametrize("name", REGISTRY.names("estimators"))
def test_an_estimator(name):
    graph = REGISTRY.factory("estimators", name)().fit(WINDOWS, LABELS, 0)
    is_trees = name in ("dt", "rf", "rotation-forest", "tsf")
    assert without_cuda_kernel(graph) == (TREES if is_trees else set())


def test_the_bundled_models():
    lacking = {it: without_cuda_kernel(it.read_bytes()) for it in BUNDLED.glob("*/*.onnx")}
    assert {(path.parent.name, it) for path in lacking for it in lacking[path]} == {
        ("tsf-ts", "TreeEnsembleRegressor"),
    }


def test_a_missing_operator_or_type_is_found():
    graph = GraphBuilder(2)
    whole = graph("Cast", graph("Mean", graph.input, graph.input), to=TensorProto.INT64)
    mean = graph("Cast", graph("ReduceMean", whole, [1]), to=TensorProto.FLOAT)
    assert without_cuda_kernel(graph.finish(mean)) == {"Mean", "ReduceMean"}
