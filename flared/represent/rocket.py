"""ROCKET (Dempster et al., 2020): features from random convolutions."""

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from flared.domain.arrays import Floats, Ints, Mask
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.chunks import in_chunks, need_series

_CHUNK = 32
_LENGTHS = 7, 9, 11


class Rocket(Options, Step):
    """Each kernel's share of positive outputs, and its maximum: shaped (samples, kernels, 2).

    The saved ``weights`` are shaped (kernels, channels, 11), with zeros around shorter kernels.
    ``trim`` is how many outputs an unpadded kernel loses at each end.
    """

    kernels: int = Field(500, ge=1, le=100_000)
    seed: int = Field(0, ge=0)

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        longest = max(_LENGTHS)
        need_series("rocket", batch.shape[1:], longest)
        _, channels, steps = batch.shape
        random = np.random.default_rng(self.seed)
        lengths = random.choice(_LENGTHS, self.kernels)
        weights = np.zeros((self.kernels, channels, longest), np.float32)
        for kernel, length in zip(weights, lengths, strict=True):
            chosen = some_channels(random, channels, length)
            taps, margin = random.normal(size=(len(chosen), length)), (longest - length) // 2
            kernel[chosen, margin : margin + length] = taps - taps.mean(axis=1, keepdims=True)
        dilation = (2 ** random.uniform(0, np.log2((steps - 1) / (lengths - 1)))).astype(np.int64)
        return {
            "weights": weights,
            "dilation": dilation,
            "trim": random.integers(2, size=self.kernels) * (lengths // 2) * dilation,
            "bias": random.uniform(-1, 1, self.kernels).astype(np.float32),
        }

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        dilations = learnt["dilation"]
        groups = [np.flatnonzero(dilations == it) for it in np.unique(dilations)]
        pools = [_pool({name: it[own] for name, it in learnt.items()}, shape[1]) for own in groups]
        order = np.argsort(np.concatenate(groups))

        def transform(batch: Floats) -> Floats:
            series = np.ascontiguousarray(np.moveaxis(batch, 0, 2), np.float32)
            return np.moveaxis(np.concatenate([it(series) for it in pools])[order], 2, 0)

        return in_chunks(transform, _CHUNK)


def _pool(kernels: Arrays, steps: int) -> Transform:
    """For kernels of one dilation, from (channels, steps, samples) to (kernels, 2, samples).

    A kernel reads few channels, so the product is sparse. That also adds up each output in one
    order, so no rounding depends on the batch.
    """
    count, channels, taps = kernels["weights"].shape
    weights, dilation = csr_array(kernels["weights"].reshape(count, -1)), kernels["dilation"][0]
    reach, trim = taps // 2 * dilation, kernels["trim"][:, None]
    trimmed, lengths = np.minimum(np.arange(steps), np.arange(steps)[::-1]) < trim, steps - 2 * trim

    def pool(series: Floats) -> Floats:
        padded = np.zeros((channels, steps + 2 * reach, series.shape[2]), np.float32)
        padded[:, reach:-reach] = series
        read = np.stack([padded[:, it * dilation :][:, :steps] for it in range(taps)], axis=1)
        outputs = (weights @ read.reshape(channels * taps, -1)).reshape(count, steps, -1)
        outputs += kernels["bias"][:, None, None]
        outputs[trimmed] = -np.inf
        return np.stack([count_true(outputs > 0, axis=1) / lengths, outputs.max(axis=1)], axis=1)

    return pool


def some_channels(random: np.random.Generator, channels: int, length: int) -> Ints:
    count = int(2 ** random.uniform(0, np.log2(min(channels, length) + 1)))
    return random.choice(channels, count, replace=False)


def count_true(flags: Mask, axis: int) -> Ints:
    """The narrowest integers that hold the count are the quickest."""
    return np.add.reduce(flags.view(np.uint8), axis, np.min_scalar_type(flags.shape[axis]))
