import numpy as np
import pytest

from flared.models.builtin import BUNDLED
from flared.models.cnn.model import scores
from flared.plugin.runtime import Runtime

PICTURES = np.random.default_rng(0).uniform(-1, 1, (6, 1, 64, 64)).astype(np.float16)


def test_the_bundled_cnn(agrees_with_cpu):
    graph = (BUNDLED / "cnn-los" / "network.onnx").read_bytes()
    agrees_with_cpu(lambda runtime: scores(runtime.load(graph), PICTURES), atol=1e-4)


@pytest.mark.slow
def test_an_exported_resnet(agrees_with_cpu):
    from flared.train.cnn.export import exported
    from flared.train.cnn.networks import Network

    graph, _ = exported(Network("resnet18", 1), PICTURES, Runtime("cpu"))
    agrees_with_cpu(lambda runtime: scores(runtime.load(graph), PICTURES), atol=1e-4)
