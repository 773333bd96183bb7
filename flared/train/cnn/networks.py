"""The architectures. Each gives the log-odds of a flare, for classes in balance."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from flared.train.cnn.recipe import Architecture
from flared.train.research import research_extra

with research_extra("images"):
    from torch import Tensor, nn
    from torchvision import models

# The paper's networks end in one output for "quiet" and one for "flaring".
_OUTPUTS = 2
# Of the networks that pool their last features to more than one pixel.
_POOLED_SIDES = {"alexnet": 6, "vgg16": 7}


class Network(nn.Module):
    def __init__(self, architecture: Architecture, channels: int) -> None:
        super().__init__()
        self.body = _BODIES[architecture](num_classes=_OUTPUTS)
        first = next(it for it in self.body.modules() if isinstance(it, nn.Conv2d))
        # Made for red, green and blue. The scale keeps the variance of its output.
        first.weight = nn.Parameter(first.weight.data[:, :channels] * (3 / channels) ** 0.5)
        first.in_channels = channels
        if side := _POOLED_SIDES.get(architecture):
            self.body.avgpool = _AveragingByProducts(side)

    def forward(self, pictures: Tensor) -> Tensor:
        outputs = self.body(pictures)
        return outputs[:, 1:] - outputs[:, :1]


class _AveragingByProducts(nn.Module):
    """Adaptive pooling, for which ONNX has no operator, as a matrix on each side."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self._side = side

    def forward(self, features: Tensor) -> Tensor:
        length, side = features.shape[-1], self._side
        weights = np.zeros((length, side), np.float32)
        for cell in range(side):
            first, last = cell * length // side, -(-(cell + 1) * length // side)
            weights[first:last, cell] = 1 / (last - first)
        matrix = features.new_tensor(weights)
        return matrix.T @ features @ matrix


def _small(num_classes: int) -> nn.Module:
    """Four blocks and 25,000 weights, for a set too small for the others."""
    blocks = [
        nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
            nn.MaxPool2d(2),
        )
        for inputs, outputs in pairwise((3, 8, 16, 32, 64))
    ]
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(0.3), nn.Linear(64, num_classes)
    return nn.Sequential(*blocks, *head)


_BODIES: dict[Architecture, Callable[..., nn.Module]] = {
    "alexnet": models.alexnet,
    "resnet18": models.resnet18,
    "squeezenet": models.squeezenet1_0,
    "vgg16": models.vgg16,
    "swin": models.swin_t,
    "small": _small,
}
