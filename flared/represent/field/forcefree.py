"""A nonlinear force-free field by the optimisation method, from coarse grids to fine."""

from array_api_compat import array_namespace

from flared.represent.field.arrays import Array
from flared.represent.field.descent import minimise
from flared.represent.field.functional import Boundary, Functional
from flared.represent.field.grid import Grid
from flared.represent.field.modes import Modes

_COARSEST = 8
# A coarser grid's step costs an eighth, so it can afford more of them and a stricter end.
_PATIENCE = 2


def force_free_field(
    potential: Array,
    boundary: Boundary,
    *,
    steps: int,
    tolerance: float,
    guess: Array | None = None,
    grid: Grid | None = None,
) -> tuple[Array, int]:
    """The field, and the number of steps taken on its own grid.

    ``guess`` is what currents add to the potential field. Without one, coarser grids give it.
    """
    grid = grid or Grid(tuple(potential.shape[1:]))
    if guess is None and min((coarse := grid.halved()).shape) >= _COARSEST:
        coarse_potential = coarse.resampled(potential)
        solved, _ = force_free_field(
            coarse_potential,
            _on(coarse, boundary),
            steps=steps * _PATIENCE,
            tolerance=tolerance / _PATIENCE,
            grid=coarse,
        )
        guess = grid.resampled(solved - coarse_potential)
    start = _bounded(potential if guess is None else potential + guess, boundary)
    functional, modes = Functional(grid, boundary), Modes(grid, boundary)

    def evaluate(amplitudes: Array) -> tuple[float, Array]:
        field = modes.field(amplitudes)
        field += start
        value, gradient = functional(field)
        return value, modes.gradient(gradient)

    amplitudes, taken = minimise(evaluate, modes.zeros(), steps=steps, tolerance=tolerance)
    return start + modes.field(amplitudes), taken


def _on(grid: Grid, boundary: Boundary) -> Boundary:
    trust = boundary.trust
    if trust is not None:
        trust = grid.resampled(trust[None, ...])[0, ...]
    return Boundary(grid.resampled(boundary.faces), boundary.buffer, trust)


def _bounded(field: Array, boundary: Boundary) -> Array:
    """``field``, with the boundary's values wherever those are fixed."""
    bounded = array_namespace(field).asarray(boundary.faces, copy=True)
    bounded[:, 1:-1, 1:-1, 1:-1] = field[:, 1:-1, 1:-1, 1:-1]
    if boundary.trust is not None:
        bounded[:2, 0, 1:-1, 1:-1] = field[:2, 0, 1:-1, 1:-1]
    return bounded
