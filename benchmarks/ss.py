"""The SS stage, beside the paper's loop in C, and beside a bare copy of its output."""

import ctypes
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import astuple
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.harness import simulated
from benchmarks.harness.cases import Bench, Case, Race, SkippedError
from flared.domain.arrays import Floats
from flared.represent.sequences import Sliding

DAY = 288  # Five-minute readings.
SLIDING = Sliding(current=DAY, jump=0, future=DAY)


def cases(bench: Bench) -> Iterator[Case]:
    loop, cut = compiled(), SLIDING.prepare(bench.runtime)
    spans = ("a month", 30), ("3 years", 1096), ("11 years", 4018)
    for span, days in bench.sizes(*spans, quick=("3 days", 3)):
        flux = simulated.flux(days * DAY).astype(np.float32)
        race = partial(
            Race, work="SS", size=f"{span} of flux", ours=partial(cut, flux, flux), check=same
        )
        yield race(baseline="C at `-O2`", theirs=partial(in_c, loop, flux), target=2)
        if days > 1000:
            yield race(baseline="a bare copy, the limit", theirs=partial(copy, flux), target=None)


def compiled() -> Callable[..., None]:
    if not (compiler := shutil.which("cc")):
        raise SkippedError("it needs a C compiler, cc")
    with TemporaryDirectory() as folder:
        source, library = Path(__file__).with_suffix(".c"), Path(folder, "ss.so")
        subprocess.run([compiler, "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
        loop = ctypes.CDLL(library).series_to_sequences
    floats = np.ctypeslib.ndpointer(np.float32, flags="C")
    loop.argtypes, loop.restype = [floats, floats, *[ctypes.c_long] * 5, floats, floats], None
    return loop


def in_c(loop: Callable[..., None], flux: Floats) -> tuple[Floats, Floats]:
    count = len(flux) - SLIDING.length(1) + 1
    made = np.empty((count, SLIDING.current), np.float32), np.empty(count, np.float32)
    loop(flux, flux, count, *astuple(SLIDING), *made)
    return made


def copy(flux: Floats) -> tuple[Floats]:
    """The sequences alone, with no labels."""
    return (sliding_window_view(flux[: -SLIDING.future], SLIDING.current).copy(),)


def same(ours: tuple[Floats, ...], theirs: tuple[Floats, ...]) -> None:
    # numpy.testing would make several more arrays of a gigabyte.
    assert all(map(np.array_equal, ours, theirs)), "the sequences or their labels differ"
