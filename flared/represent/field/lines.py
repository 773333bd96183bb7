"""Field lines, and a picture of them."""

from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.ndimage import map_coordinates

from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.represent.field.cube import Cube

_STEP_CELLS = 0.5
_LINES = 150
_PREFERENCE = 1.5
_SATURATED_GAUSS = 1000
_INCHES_WIDE = 10


def traced(cube: Cube, feet: Floats) -> list[Floats]:
    """The line that rises from each foot, an (x, y) in cells, as rows of x, y and z in cells.

    A line ends where it leaves the cube.
    """
    corner = np.array(cube.b.shape[:0:-1]) - 1

    def direction(points: Floats) -> Floats:
        b = np.stack(
            [map_coordinates(it, points.T[::-1], order=1, mode="nearest") for it in cube.b], axis=1
        )
        return b / np.maximum(np.linalg.norm(b, axis=1, keepdims=True), 1e-20)

    path = [np.pad(feet, [(0, 0), (0, 1)]).astype(np.float64)]
    step = _STEP_CELLS * np.sign(direction(path[0])[:, 2:])
    inside, lengths = np.ones(len(feet), bool), np.ones(len(feet), int)
    while inside.any() and len(path) * _STEP_CELLS < 2 * corner.sum():
        point = path[-1] + step * direction(path[-1] + step / 2 * direction(path[-1]))
        path.append(point.clip(0, corner))
        lengths += inside
        inside &= (point == path[-1]).all(axis=1)
    return [line[:length] for line, length in zip(np.stack(path, axis=1), lengths, strict=True)]


def draw_field_lines(cube: Cube, title: str, path: Path) -> None:
    """From above, over the vertical field, and from the south. Feet favour strong fields."""
    bz = cube.b[2, 0]
    weights = np.abs(bz.ravel(), dtype=np.float64) ** _PREFERENCE
    random = np.random.default_rng(0)
    cells = np.unravel_index(random.choice(bz.size, _LINES, p=weights / weights.sum()), bz.shape)
    feet = np.stack(cells[::-1], axis=1) + random.uniform(-0.5, 0.5, (_LINES, 2))
    lines = [(it + np.array([0.5, 0.5, 0])) * cube.cell_size for it in traced(cube, feet)]
    closed = [it[-1, 2] == 0 for it in lines]

    depth, width = (it * cube.cell_size for it in bz.shape)
    tall = min((depth + cube.height) / width, 1.5) * _INCHES_WIDE * 0.9 + 1.2
    figure = Figure(figsize=(_INCHES_WIDE, tall), layout="compressed")
    above, side = figure.subplots(2, sharex=True, height_ratios=[depth, cube.height])
    limit = min(_SATURATED_GAUSS, float(np.abs(bz).max()))
    image = above.imshow(
        bz, cmap="gray", vmin=-limit, vmax=limit, origin="lower", extent=(0, width, 0, depth)
    )
    figure.colorbar(image, label="Br (G)")
    for axes, columns in (above, [0, 1]), (side, [0, 2]):
        for label, colour, wanted in ("closed", "orange", True), ("open", "deepskyblue", False):
            chosen = [
                it[:, columns] for it, own in zip(lines, closed, strict=True) if own == wanted
            ]
            axes.add_collection(
                LineCollection(chosen, colors=colour, linewidths=0.6, label=label), autolim=False
            )
    above.set(title=title, ylabel="North (Mm)")
    side.set(xlabel="West (Mm)", ylabel="Height (Mm)", ylim=(0, cube.height), aspect="equal")
    side.legend(loc="upper right")
    try:
        figure.savefig(path, dpi=130)
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror}") from error
