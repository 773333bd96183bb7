"""ROCKET (Dempster et al., 2020) and MiniRocket (2021): features from random convolutions."""

from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.chunks import in_chunks, need_series, without_gaps

_CHUNK = 16
_LENGTHS = 7, 9, 11
_MINI_LENGTH = 9
_MINI_KERNELS = 84
_MINI_DILATIONS = 32
_GOLDEN_RATIO = (1 + 5**0.5) / 2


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
            chosen = _some_channels(random, channels, length)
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
        groups = _by_dilation(learnt, shape[1])

        def pool(batch: Floats) -> Floats:
            features = np.empty((len(batch), len(learnt["bias"]), 2), np.float32)
            for kernels, convolve in groups:
                outputs = convolve(batch) + learnt["bias"][kernels]
                features[:, kernels, 0] = _count(outputs > 0)
                features[:, kernels, 1] = outputs.max(axis=1)
            features[:, :, 0] /= shape[1] - 2 * learnt["trim"]
            return features

        return in_chunks(pool, _CHUNK)


class MiniRocket(Options, Step):
    """The share of outputs above each of many biases, for 84 fixed kernels at a few dilations.

    The saved ``bias`` lists those of each kernel in turn, and ``biases`` how many each has.
    """

    features: int = Field(10_000, ge=_MINI_KERNELS, le=100_000)
    seed: int = Field(0, ge=0)

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        need_series("minirocket", batch.shape[1:], _MINI_LENGTH)
        if not len(whole := np.flatnonzero(without_gaps(batch))):
            raise ModelError("minirocket needs windows without gaps; add interpolate before it")
        _, channels, steps = batch.shape
        random = np.random.default_rng(self.seed)
        dilations, counts = _mini_dilations(steps, self.features // _MINI_KERNELS)
        level, pattern = np.divmod(np.arange(len(dilations) * _MINI_KERNELS), _MINI_KERNELS)
        peaks = list(combinations(range(_MINI_LENGTH), 3))
        quantiles = np.arange(1, counts[level].sum() + 1) * _GOLDEN_RATIO % 1
        weights = np.zeros((len(level), channels, _MINI_LENGTH), np.float32)
        bias = []
        for kernel, own in enumerate(np.split(quantiles, np.cumsum(counts[level])[:-1])):
            taps = np.where(np.isin(np.arange(_MINI_LENGTH), peaks[pattern[kernel]]), 2, -1)
            weights[kernel, _some_channels(random, channels, _MINI_LENGTH)] = taps
            example = batch[random.choice(whole, 1)]
            outputs = _convolve(example, weights[[kernel]], dilations[level[kernel]])
            bias.append(np.quantile(outputs, own))
        return {
            "weights": weights,
            "dilation": dilations[level],
            "trim": (level + pattern) % 2 * (_MINI_LENGTH // 2) * dilations[level],
            "bias": np.concatenate(bias, dtype=np.float32),
            "biases": counts[level],
        }

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        groups = _by_dilation(learnt, shape[1])
        owner = np.repeat(np.arange(len(learnt["biases"])), learnt["biases"])
        lengths = (shape[1] - 2 * learnt["trim"][owner]).astype(np.float32)
        places = [
            np.flatnonzero(np.isin(owner, kernels)).reshape(len(kernels), -1).T
            for kernels, _ in groups
        ]

        def pool(batch: Floats) -> Floats:
            above = np.empty((len(batch), len(owner)), np.float32)
            for (_, convolve), columns in zip(groups, places, strict=True):
                # Time first and biases last, so that each comparison and sum runs over long rows.
                outputs = np.ascontiguousarray(convolve(batch).swapaxes(0, 1))[None]
                for own in columns:
                    above[:, own] = _count(outputs > learnt["bias"][own])[0]
            return above / lengths

        return in_chunks(pool, _CHUNK)


def _some_channels(random: np.random.Generator, channels: int, length: int) -> Ints:
    count = int(2 ** random.uniform(0, np.log2(min(channels, length) + 1)))
    return random.choice(channels, count, replace=False)


def _mini_dilations(steps: int, per_kernel: int) -> tuple[Ints, Ints]:
    """Dilations spread evenly in logarithm, and each one's share of a kernel's features."""
    levels = min(per_kernel, _MINI_DILATIONS)
    widest = np.log2((steps - 1) / (_MINI_LENGTH - 1))
    spread = np.logspace(0, widest, levels, base=2).astype(np.int64)
    dilations, counts = np.unique(spread, return_counts=True)
    counts = counts * per_kernel // levels
    counts[: per_kernel - counts.sum()] += 1
    return dilations, counts


def _by_dilation(learnt: Arrays, steps: int) -> list[tuple[Ints, Transform]]:
    """The kernels of each dilation, and what gives their outputs, with −∞ for trimmed ones."""
    from_end = np.minimum(np.arange(steps), np.arange(steps)[::-1])[:, None]

    def group(dilation: int) -> tuple[Ints, Transform]:
        kernels = np.flatnonzero(learnt["dilation"] == dilation)
        weights = learnt["weights"][kernels]
        trimmed = np.where(from_end < learnt["trim"][kernels], -np.inf, 0).astype(np.float32)
        return kernels, lambda batch: _convolve(batch, weights, dilation) + trimmed

    return [group(it) for it in np.unique(learnt["dilation"])]


def _convolve(batch: Floats, weights: Floats, dilation: int) -> Floats:
    """Zero-padded outputs, shaped (samples, steps, kernels).

    Each sample has a matrix product of its own, so its rounding does not depend on the batch.
    """
    reach = weights.shape[2] // 2 * dilation
    padded = np.pad(batch.astype(np.float32, copy=False), [(0, 0), (0, 0), (reach, reach)])
    shifts = sliding_window_view(padded, batch.shape[2], axis=2)[:, :, ::dilation]
    columns = np.ascontiguousarray(shifts).reshape(len(batch), -1, batch.shape[2])
    return columns.mT @ weights.reshape(len(weights), -1).T


def _count(flags: Mask) -> Ints:
    """Along the second axis. The narrowest integers that hold the count are the quickest."""
    return flags.view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(flags.shape[1]))
