"""MiniRocket (Dempster et al., 2021): features from a fixed set of convolutions."""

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
from flared.represent.rocket import count_true, is_trimmed, some_channels

_CHUNK = 64
_BUFFER = 1024
_LENGTH = 9
_KERNELS = 84
_DILATIONS = 32
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class MiniRocket(Options, Step):
    """The share of outputs above each of many biases, for 84 fixed kernels at a few dilations.

    The saved ``bias`` lists those of each kernel in turn, and ``biases`` how many each has.
    """

    features: int = Field(10_000, ge=_KERNELS, le=100_000)
    seed: int = Field(0, ge=0)

    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        need_series("minirocket", batch.shape[1:], _LENGTH)
        if not len(whole := np.flatnonzero(without_gaps(batch))):
            raise ModelError("minirocket needs windows without gaps; add interpolate before it")
        _, channels, steps = batch.shape
        random = np.random.default_rng(self.seed)
        dilations, counts = _dilations(steps, self.features // _KERNELS)
        level, pattern = np.divmod(np.arange(len(dilations) * _KERNELS), _KERNELS)
        peaks = list(combinations(range(_LENGTH), 3))
        quantiles = np.arange(1, counts[level].sum() + 1) * _GOLDEN_RATIO % 1
        weights = np.zeros((len(level), channels, _LENGTH), np.float32)
        bias = []
        for kernel, own in enumerate(np.split(quantiles, np.cumsum(counts[level])[:-1])):
            taps = np.where(np.isin(np.arange(_LENGTH), peaks[pattern[kernel]]), 2, -1)
            weights[kernel, some_channels(random, channels, _LENGTH)] = taps
            example = batch[random.choice(whole, 1)]
            outputs = _convolution(weights[[kernel]], dilations[level[kernel]])(example)
            bias.append(np.quantile(outputs, own))
        return {
            "weights": weights,
            "dilation": dilations[level],
            "trim": (level + pattern) % 2 * (_LENGTH // 2) * dilations[level],
            "bias": np.concatenate(bias, dtype=np.float32),
            "biases": counts[level],
        }

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        owner = np.repeat(np.arange(len(learnt["biases"])), learnt["biases"])
        lengths = (shape[1] - 2 * learnt["trim"][owner]).astype(np.float32)

        def counter(dilation: int) -> Transform:
            own = learnt["dilation"] == dilation
            convolve = _convolution(learnt["weights"][own], dilation)
            biases = learnt["bias"][own[owner]].reshape(_KERNELS, -1)
            trimmed = is_trimmed(learnt["trim"][own], shape[1]).T[:, None]
            blank = np.where(trimmed, -np.inf, 0).astype(np.float32)
            return lambda batch: _count_above(convolve(batch) + blank, biases)

        counters = [counter(it) for it in np.unique(learnt["dilation"])]
        return in_chunks(lambda batch: np.hstack([it(batch) for it in counters]) / lengths, _CHUNK)


def _convolution(weights: Floats, dilation: int) -> Transform:
    """What gives the kernels' zero-padded outputs, shaped (steps, samples, kernels).

    A kernel has the same taps on all its channels, so these are summed first. Each sample has a
    matrix product of its own, so its rounding does not depend on the batch.
    """
    reads = weights.any(axis=2)
    summing = np.ascontiguousarray(reads.T, np.float32)
    taps = weights[np.arange(len(weights)), reads.argmax(axis=1)].T
    reach = _LENGTH // 2 * dilation

    def convolve(batch: Floats) -> Floats:
        samples, _, steps = batch.shape
        sums = np.zeros((steps + 2 * reach, samples, len(weights)), np.float32)
        np.matmul(batch.mT, summing, out=sums[reach:-reach].swapaxes(0, 1))
        read = sliding_window_view(sums.reshape(len(sums), -1), steps, axis=0)[::dilation]
        outputs = np.einsum("jkt,jk->tk", read, np.tile(taps, samples))
        return outputs.reshape(steps, samples, -1)

    return convolve


def _count_above(outputs: Floats, biases: Floats) -> Ints:
    """For each sample, how many of each kernel's outputs pass each of its biases."""
    steps, samples, _ = outputs.shape
    rows = outputs.reshape(steps, -1)
    # numpy copies rows that are shorter than its buffer, which takes as long as comparing them.
    with np.errstate():
        np.setbufsize(_BUFFER)
        above = [count_true(rows > it, axis=0) for it in np.tile(biases.T, samples)]
    return np.transpose(above).reshape(samples, -1)


def _dilations(steps: int, per_kernel: int) -> tuple[Ints, Ints]:
    """Dilations spread evenly in logarithm, and each one's share of a kernel's features."""
    levels = min(per_kernel, _DILATIONS)
    widest = np.log2((steps - 1) / (_LENGTH - 1))
    spread = np.logspace(0, widest, levels, base=2).astype(np.int64)
    dilations, counts = np.unique(spread, return_counts=True)
    counts = counts * per_kernel // levels
    counts[: per_kernel - counts.sum()] += 1
    return dilations, counts
