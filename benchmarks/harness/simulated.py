"""Seeded inputs, for work whose cost depends on their size and hardly on their values."""

import numpy as np
from scipy.signal import lfilter

from flared.domain.arrays import Floats, Mask

# Samples, channels and steps.
Shape = tuple[int, int, int]


def windows(shape: Shape, seed: int = 0) -> Floats:
    """Like z-scored keywords: a region's size moves all its channels, and each wanders too."""
    random = np.random.default_rng([*shape, seed])
    wander = random.standard_normal(shape, np.float32).cumsum(axis=2) / shape[2] ** 0.5
    size = random.standard_normal((shape[0], 1, 1), np.float32)
    return size + random.standard_normal((*shape[:2], 1), np.float32) / 2 + wander


def labels(batch: Floats) -> Mask:
    """Half flare: mostly the large regions, with as much left to chance as in the real archive."""
    chance = np.random.default_rng(len(batch)).normal(0, 0.5, len(batch))
    return batch[:, ::2, -batch.shape[2] // 4 :].mean(axis=(1, 2)) + chance > 0


def flux(readings: int) -> Floats:
    """X-ray flux that wanders about one solar cycle."""
    cycle = np.sin(np.linspace(0, np.pi, readings)) ** 2
    wander = lfilter([0.02], [1, -0.999], np.random.default_rng(0).normal(size=readings))
    return 10 ** (cycle + wander - 7.2)


def describe(shape: Shape) -> str:
    return " × ".join(f"{it:,}" for it in shape)
