"""L-BFGS on any array library. scipy's works only on the CPU, in double precision."""

from collections import deque
from collections.abc import Callable

from flared.represent.field.arrays import Array, dot

_MEMORY = 4
_RETREATS = 10
_RETREAT = 0.3
_WINDOW = 5

# A step, the change in the gradient over it, and their product.
_Secant = tuple[Array, Array, float]


def minimise(
    evaluate: Callable[[Array], tuple[float, Array]], start: Array, *, steps: int, tolerance: float
) -> tuple[Array, int]:
    """The lowest point found, and the number of steps taken.

    ``evaluate`` gives a value and its gradient, scaled so that the curvature is about 1. The search
    ends when the last few steps have each lowered the value by under ``tolerance`` of it.
    """
    point = start
    value, gradient = evaluate(point)
    values = [value]
    secants: deque[_Secant] = deque(maxlen=_MEMORY)
    while len(values) <= steps:
        step = _newton_step(gradient, secants)
        for _ in range(_RETREATS):
            trial = point - step
            value, new_gradient = evaluate(trial)
            if value < values[-1]:
                break
            step *= _RETREAT
        else:
            break
        change = gradient - new_gradient
        if (curvature := dot(step, change)) > 0:
            secants.append((step, change, curvature))
        point, gradient = trial, new_gradient
        values.append(value)
        if len(values) > _WINDOW and values[-1 - _WINDOW] - value < _WINDOW * tolerance * value:
            break
    return point, len(values) - 1


def _newton_step(gradient: Array, secants: deque[_Secant]) -> Array:
    direction = 1.0 * gradient
    shares = []
    for step, change, curvature in reversed(secants):
        shares.append(dot(step, direction) / curvature)
        direction -= shares[-1] * change
    if secants:
        _, change, curvature = secants[-1]
        direction *= curvature / dot(change, change)
    for (step, change, curvature), share in zip(secants, reversed(shares), strict=True):
        direction += (share - dot(change, direction) / curvature) * step
    return direction
