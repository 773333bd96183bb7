"""A CNN's prediction through its exported graph, beside the same network in eager torch."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

from benchmarks.harness.cases import Bench, Case, Race, close
from flared.domain.arrays import Floats
from flared.models.cnn.model import scores
from flared.plugin.runtime import CUDA
from flared.train.cnn.export import exported
from flared.train.cnn.networks import Network
from flared.train.cnn.recipe import Architecture

_NETWORKS: list[tuple[Architecture, int, int]] = [
    ("small", 10, 64),
    ("squeezenet", 2, 512),
    ("resnet18", 2, 512),
    ("alexnet", 4, 512),
]


def cases(bench: Bench) -> Iterator[Case]:
    device = "cuda" if bench.runtime.provider == CUDA else "cpu"
    # As in onnxruntime, so that both give the CPU's results.
    torch.backends.cudnn.allow_tf32 = False
    for architecture, count, size in bench.sizes(*_NETWORKS, quick=("small", 2, 16)):
        torch.manual_seed(0)
        network = Network(architecture, 1).eval()
        pictures = np.random.default_rng(0).uniform(-1, 1, (count, 1, size, size)).astype("f4")
        graph, _ = exported(network, pictures[:2], bench.runtime)
        yield Race(
            work=f"CNN prediction, {architecture}",
            size=f"{count} pictures of {size} × {size}",
            baseline="torch, eager",
            ours=partial(scores, bench.runtime.load(graph), pictures),
            theirs=partial(_eager, network.to(device), pictures, device),
            check=close(atol=1e-4),
            target=2,
        )


@torch.inference_mode()
def _eager(network: Network, pictures: Floats, device: str) -> Floats:
    return network(torch.from_numpy(pictures).to(device))[:, 0].cpu().numpy()
