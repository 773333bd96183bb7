"""What a network looked at, found by blanking one part of its picture at a time."""

from collections.abc import Callable
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.models.cnn.manifest import CnnManifest

_SQUARES_ON_A_SIDE = 10


def attention(picture: Floats, log_odds: Callable[[Floats], Floats]) -> Floats:
    """For each square of a grid, how far the log-odds fall when its field is set to zero."""
    edges = np.linspace(0, picture.shape[-1], _SQUARES_ON_A_SIDE + 1).round().astype(int)
    spans = [slice(*it) for it in pairwise(edges)]
    variants = np.repeat(picture[None], 1 + len(spans) ** 2, axis=0)
    for variant, (rows, columns) in zip(variants[1:], product(spans, spans), strict=True):
        variant[:, rows, columns] = 0
    found = log_odds(variants)
    return (found[0] - found[1:]).reshape(len(spans), len(spans))


def draw(
    picture: Floats, added: Floats, probability: float, manifest: CnnManifest, path: Path
) -> None:
    wanted, limit, square = manifest.input, manifest.limit, (0, 1, 0, 1)
    field = picture[-1].astype(np.float32) * limit
    component = "Line-of-sight" if wanted.field == "line-of-sight" else "Vertical"
    figure = Figure((10, 4.6), dpi=100, layout="constrained")
    seen, weighed = figure.subplots(1, 2)
    image = seen.imshow(field, "gray", vmin=-limit, vmax=limit, extent=square)
    figure.colorbar(image, label="gauss")
    seen.set_title(f"{component} field at {wanted.height:.1f} Mm")
    weighed.imshow(field, "gray", vmin=-limit, vmax=limit, extent=square)
    image = weighed.imshow(
        added, "RdBu_r", CenteredNorm(), alpha=0.7, interpolation="bicubic", extent=square
    )
    figure.colorbar(image, label="log-odds that the field here adds")
    weighed.set_title(f"≥{manifest.flare_class} in the next day: {probability:.1%}")
    for axes in (seen, weighed):
        axes.set(xticks=[], yticks=[], xlabel="east to west", ylabel="south to north")
    if manifest.simulated:
        figure.suptitle("This model was trained on simulated images")
    try:
        figure.savefig(path, format=path.suffix[1:] or "png")
    except (OSError, ValueError) as error:
        raise DataError(f"cannot write {path}: {error}") from error
