"""The force-free solver on Low and Lou's case I, beside pyAMaFiL's C++ one, and on a real flare."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.harness.cases import Bench, Case, Figure, Race, SkippedError
from benchmarks.harness.timing import timed
from benchmarks.low_lou import energy_ratio, low_lou, vector_error
from flared.config.settings import Device
from flared.domain.arrays import Floats
from flared.domain.magnetograms import VECTOR
from flared.represent.field.arrays import on_device, on_host
from flared.represent.field.extrapolation import Extrapolation, extrapolate
from flared.represent.field.forcefree import force_free_field
from flared.represent.field.functional import Boundary
from flared.represent.field.potential import potential_field
from flared.represent.field.quality import Quality
from flared.sources.files.fits import joined, read_fits

_FLARE = "magnetograms/fits/sharp_cea/hmi.sharp_cea_720s.7115.20170906_120000_TAI.{}.fits"
# Enough for an error below the one at which pyAMaFiL stops, which each race checks.
_RACE_STEPS = 20


def cases(bench: Bench) -> Iterator[Case]:
    [side] = bench.sizes(64, quick=16)
    true = low_lou(side)
    found = solve(posed(true), bench.device, Extrapolation().steps)
    yield Figure(f"Low and Lou at {side}³: vector error", 100 * vector_error(found, true), "%", 2)
    excess = abs(energy_ratio(found, true) - 1)
    yield Figure(f"Low and Lou at {side}³: error in energy", 100 * excess, "%", 2)

    if not find_spec("pyAMaFiL"):
        raise SkippedError("it needs pyamafil, from the dev extra")
    for side in bench.sizes(32, 40, quick=24):
        true = low_lou(side)
        yield Race(
            work="Force-free field",
            size=f"Low and Lou, {side}³",
            baseline="pyAMaFiL",
            ours=partial(solve, posed(true), bench.device, _RACE_STEPS),
            theirs=partial(amafil, posed(true), bench.threads),
            check=partial(_no_worse, true),
            target=2,
            once=True,
        )

    if not bench.quick:
        yield from _flare(bench)


def posed(true: Floats) -> Floats:
    """The six true faces, around the potential field of the bottom one."""
    start = true.copy()
    inside = np.s_[:, 1:-1, 1:-1, 1:-1]
    start[inside] = potential_field(true[2, 0], true.shape[1])[inside]
    return start


def solve(start: Floats, device: Device, steps: int) -> Floats:
    faces = on_device(start, device)
    potential = potential_field(faces[2, 0], faces.shape[1])
    tolerance = Extrapolation().tolerance
    return on_host(
        force_free_field(potential, Boundary(faces), steps=steps, tolerance=tolerance)[0]
    )


def amafil(start: Floats, threads: int) -> Floats:
    """With its own multigrid and its own end, and no buffer, since the faces are known."""
    from pyAMaFiL.mag_field_wrapper import MagFieldWrapper

    b = start.astype(np.float64)
    MagFieldWrapper().NLFFF_wrapper(*b, weight_bound_size=0, n_processes=threads)
    return b


def _no_worse(true: Floats, ours: Floats, theirs: Floats) -> None:
    errors = [vector_error(it, true) for it in (ours, theirs, posed(true))]
    assert errors == sorted(errors), f"the errors of flared, pyAMaFiL and their start: {errors}"


def _flare(bench: Bench) -> Iterator[Figure]:
    paths = [bench.archive.parent / _FLARE.format(it) for it in VECTOR]
    if not all(it.exists() for it in paths):
        raise SkippedError(f"it needs {paths[0]}, with Bp and Bt")
    frame, settings = joined([read_fits(it) for it in paths]), Extrapolation()
    cube, seconds = timed(partial(extrapolate, frame, settings, bench.device))
    quality = Quality.of(cube, settings.photosphere(frame))
    yield Figure("HARP 7115 at its X9.3: the force-free field", seconds.wall, "s", 60)
    yield Figure("HARP 7115: current-weighted sine", quality.current_weighted_sine, "", 0.3)
