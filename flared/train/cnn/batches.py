"""Balanced batches of flipped and rotated pictures."""

from collections.abc import Iterator

import numpy as np

from flared.domain.arrays import Floats, Ints
from flared.train.cnn.recipe import Augmentation
from flared.train.research import research_extra

with research_extra("images"):
    import torch
    from torch import Tensor
    from torch.nn import functional


def balanced(outcome: Floats, size: int, random: np.random.Generator) -> Iterator[Ints]:
    """An epoch's rows. Half of each batch is the next flaring samples, and half is quiet ones."""
    flaring, quiet = (random.permutation(np.flatnonzero(outcome == it)) for it in (1, 0))
    half = size // 2
    shape = -(-len(flaring) // half), half
    yield from np.hstack([np.resize(flaring, shape), np.resize(quiet, shape)])


def augmented(pictures: Tensor, wanted: Augmentation, random: np.random.Generator) -> Tensor:
    count = len(pictures)
    angles = random.uniform(0, 2 * np.pi, count) * wanted.rotations
    mirrors = random.choice([1, -1] if wanted.flips else [1], (count, 1, 2))
    signs = random.choice([1, -1] if wanted.polarity else [1], (count, 1, 1, 1))
    cosine, sine = np.cos(angles), np.sin(angles)
    rotations = np.array([[cosine, -sine], [sine, cosine]]).transpose(2, 0, 1)
    return moved(pictures, pictures.new_tensor(rotations * mirrors)) * pictures.new_tensor(signs)


def moved(pictures: Tensor, motions: Tensor) -> Tensor:
    """Each picture, after a rotation or reflection given as a matrix on (west, north).

    A horizontal field turns with the picture, so that it stays a possible field.
    """
    # The grid asks where each pixel comes from, and counts rows southwards.
    southwards = motions.new_tensor([[1, -1], [-1, 1]])
    origins = functional.pad(motions.mT * southwards, (0, 1))
    grid = functional.affine_grid(origins, list(pictures.shape), align_corners=False)
    pictures = functional.grid_sample(pictures, grid, align_corners=False)
    if pictures.shape[1] == 1:
        return pictures
    horizontal = torch.einsum("nij,njyx->niyx", motions, pictures[:, :2])
    return torch.cat([horizontal, pictures[:, 2:]], dim=1)
