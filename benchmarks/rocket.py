"""The features of ROCKET and MiniRocket, beside aeon's with the same kernels."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from aeon.transformations.collection import convolution_based as aeon

from benchmarks.harness import simulated
from benchmarks.harness.cases import Bench, Case, Race
from flared.domain.arrays import Floats, Ints
from flared.plugin.steps import Arrays
from flared.represent.minirocket import MiniRocket
from flared.represent.rocket import Rocket


def cases(bench: Bench) -> Iterator[Case]:
    shapes = bench.sizes((30, 15, 60), (1_000, 24, 60), (200, 9, 143), quick=(2, 2, 12))
    rocket = Rocket(kernels=20) if bench.quick else Rocket()
    kinds = ("ROCKET", rocket, aeons_rocket), ("MiniRocket", MiniRocket(), aeons_minirocket)
    for work, step, twin in kinds:
        for shape in shapes:
            training, windows = simulated.windows(shape, seed=1), simulated.windows(shape)
            learnt = step.fit(training, simulated.labels(training))
            yield Race(
                work=work,
                size=simulated.describe(shape),
                baseline="aeon, compiled",
                ours=partial(step.prepare(shape[1:], learnt, bench.runtime), windows),
                theirs=partial(twin(learnt, training, bench.threads).transform, windows),
                check=same_features,
                target=2,
            )


def aeons_rocket(learnt: Arrays, windows: Floats, threads: int = 1) -> aeon.Rocket:
    """aeon's transform, with flared's kernels in place of those that it drew."""
    weights = learnt["weights"]
    lengths = weights.any(axis=1).sum(axis=1)
    padding = lengths // 2 * learnt["dilation"] - learnt["trim"]
    lengths, dilation, padding = np.array([lengths, learnt["dilation"], padding], np.int32)
    twin = aeon.Rocket(len(weights), normalise=False, n_jobs=threads).fit(windows)
    taps = weights[weights != 0]
    twin.kernels = taps, lengths, learnt["bias"], dilation, padding, *channels_read(weights)
    return twin


def aeons_minirocket(learnt: Arrays, windows: Floats, threads: int = 1) -> aeon.MiniRocket:
    """aeon's transform, with flared's channels and biases. It chooses the dilations itself."""
    twin = aeon.MiniRocket(len(learnt["bias"]), n_jobs=threads).fit(windows)
    _, _, dilations, counts, _ = twin.parameters
    twin.parameters = *channels_read(learnt["weights"]), dilations, counts, learnt["bias"]
    return twin


def channels_read(weights: Floats) -> tuple[Ints, Ints]:
    """How many each kernel reads, and which."""
    used = weights.any(axis=2)
    return used.sum(axis=1, dtype=np.int32), np.nonzero(used)[1].astype(np.int32)


def same_features(ours: Floats, theirs: Floats) -> None:
    """But for the rare output within rounding of its bias, which may fall on either side."""
    unequal = (np.abs(ours.reshape(theirs.shape) - theirs) > 1e-3).mean()
    assert unequal < 1e-4, f"{unequal:.2%} of the features differ"
