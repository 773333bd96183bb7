"""A network as an ONNX graph that is known to give the same scores."""

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.errors import ModelError
from flared.models.cnn.model import scores
from flared.plugin.runtime import Runtime
from flared.train.export import from_torch

# In log-odds, or as a share of scores larger than 1.
TOLERANCE = 1e-3


def exported(network: object, pictures: Floats, runtime: Runtime) -> tuple[bytes, float]:
    """The graph, and its largest difference from the network on two or more pictures."""
    proto, expected = from_torch(network, pictures.astype(np.float32))
    graph = proto.SerializeToString()
    errors = np.abs(scores(runtime.load(graph), pictures) - expected[:, 0])
    if not (difference := float(errors.max())) <= TOLERANCE * max(np.abs(expected).max(), 1):
        raise ModelError(
            f"the exported graph's scores differ from the network's by up to {difference:.2g}, so "
            "nothing was written"
        )
    return graph, difference
