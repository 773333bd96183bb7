"""The solver's arrays: numpy's on the CPU, and torch's on CUDA."""

import shutil
from importlib.util import find_spec
from typing import Any

import numpy as np
from array_api_compat import array_namespace, device, to_device

from flared.config.settings import Device
from flared.domain.arrays import Floats
from flared.domain.errors import ConfigError

# Any array that follows the array API standard.
Array = Any


def on_device(values: Floats, wanted: Device) -> Array:
    """``values`` where the solver should run. Only CUDA needs torch, which is slow to import."""
    if wanted == "cpu" or (wanted == "auto" and not shutil.which("nvidia-smi")):
        return values
    if find_spec("torch"):
        import torch

        if torch.cuda.is_available():
            return torch.asarray(values, device="cuda")
    if wanted == "cuda":
        raise ConfigError(
            "device: 'cuda': the field solver found no GPU. Install an NVIDIA driver and "
            "flared's images extra, or set device to auto or cpu."
        )
    return values


def on_host(values: Array) -> Floats:
    return np.asarray(to_device(values, "cpu"))


def like(model: Array, values: Floats) -> Array:
    """``values`` in the library, on the device and of the type of ``model``."""
    return array_namespace(model).asarray(
        np.ascontiguousarray(values), dtype=model.dtype, device=device(model)
    )


def along(axis: int, matrix: Array, values: Array) -> Array:
    """``matrix`` applied to every line of ``values`` along an axis, counted from the end."""
    xp = array_namespace(values)
    shape = list(values.shape)
    length, shape[axis] = shape[axis], matrix.shape[-2]
    if axis == -1:
        return xp.reshape(xp.reshape(values, (-1, length)) @ matrix.mT, tuple(shape))
    lines = xp.reshape(values, (*shape[:axis], length, -1))
    return xp.reshape(matrix @ lines, tuple(shape))


def dot(first: Array, second: Array) -> float:
    xp = array_namespace(first)
    return float(xp.reshape(first, (-1,)) @ xp.reshape(second, (-1,)))
