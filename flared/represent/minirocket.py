"""MiniRocket (Dempster et al., 2021): features from a fixed set of convolutions."""

from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field
from scipy import sparse

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.plugin.options import Options
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.represent.chunks import in_chunks, need_series, without_gaps
from flared.represent.rocket import count_true, some_channels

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
        examples = []
        for kernel, own in zip(weights, pattern, strict=True):
            taps = np.where(np.isin(np.arange(_LENGTH), peaks[own]), 2, -1)
            kernel[some_channels(random, channels, _LENGTH)] = taps
            examples.append(random.choice(whole))
        # Each kernel's biases are quantiles of its outputs on an example of its own.
        outputs = []
        for own, dilation in enumerate(dilations):
            convolve = _convolution(weights[level == own], steps, dilation, trim=0)
            every = convolve(_by_step(batch[np.compress(level == own, examples)]))
            outputs += list(np.diagonal(every, axis1=1, axis2=2).T)
        bias = list(map(np.quantile, outputs, np.split(quantiles, np.cumsum(counts[level])[:-1])))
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
        groups, places = [], []
        for dilation, trim in np.unique([learnt["dilation"], learnt["trim"]], axis=1).T:
            own = (learnt["dilation"] == dilation) & (learnt["trim"] == trim)
            features = np.flatnonzero(own[owner]).reshape(own.sum(), -1).T
            convolve = _convolution(learnt["weights"][own], shape[1], dilation, trim)
            groups.append((convolve, learnt["bias"][features]))
            places.append(features.ravel())
        order = np.argsort(np.concatenate(places))

        def pool(batch: Floats) -> Floats:
            series = _by_step(batch)
            counts = [_count_above(convolve(series), biases) for convolve, biases in groups]
            return np.concatenate(counts)[order].T.copy() / lengths

        return in_chunks(pool, _CHUNK)


def _by_step(batch: Floats) -> Floats:
    """A row for each step and channel, and a column for each sample."""
    return np.ascontiguousarray(batch.T, np.float32).reshape(-1, len(batch))


def _convolution(weights: Floats, steps: int, dilation: int, trim: int) -> Transform:
    """From windows by step to the kernels' outputs, shaped (steps, kernels, samples).

    A kernel has the same taps on all its channels, so these are summed first, and padded with
    zeros. A sparse product adds in one order, so no rounding depends on the batch.
    """
    reads, padding = weights.any(axis=2), _LENGTH // 2 * dilation - trim
    placing = sparse.eye_array(steps + 2 * padding, steps, k=-padding, dtype=np.float32)
    summing = sparse.kron(placing, reads, "csr")
    taps = weights[np.arange(len(weights)), reads.argmax(axis=1)].T

    def convolve(series: Floats) -> Floats:
        samples = series.shape[1]
        sums = (summing @ series).reshape(steps + 2 * padding, -1)
        read = sliding_window_view(sums, steps - 2 * trim, axis=0)[::dilation]
        outputs = np.einsum("jkt,jk->tk", read, taps.repeat(samples, axis=1))
        return outputs.reshape(len(outputs), -1, samples)

    return convolve


def _count_above(outputs: Floats, biases: Floats) -> Ints:
    """How many outputs pass each of the biases, which are shaped (biases, kernels), by sample."""
    steps, _, samples = outputs.shape
    rows = outputs.reshape(steps, -1)
    # numpy copies rows that are shorter than its buffer, which takes as long as comparing them.
    with np.errstate():
        np.setbufsize(_BUFFER)
        above = [count_true(rows > it, axis=0) for it in biases.repeat(samples, axis=1)]
    return np.concatenate(above).reshape(-1, samples)


def _dilations(steps: int, per_kernel: int) -> tuple[Ints, Ints]:
    """Dilations spread evenly in logarithm, and each one's share of a kernel's features."""
    levels = min(per_kernel, _DILATIONS)
    widest = np.log2((steps - 1) / (_LENGTH - 1))
    spread = np.logspace(0, widest, levels, base=2).astype(np.int64)
    dilations, counts = np.unique(spread, return_counts=True)
    counts = counts * per_kernel // levels
    counts[: per_kernel - counts.sum()] += 1
    return dilations, counts
