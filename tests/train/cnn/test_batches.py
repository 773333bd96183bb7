import numpy as np
import pytest
import torch

from flared.train.cnn.batches import augmented, balanced, moved
from flared.train.cnn.recipe import Augmentation

NORTH, WEST = np.meshgrid(np.linspace(1, -1, 64), np.linspace(-1, 1, 64), indexing="ij")


def hill(west, north):
    """A bump at a place, under the horizontal field that runs down its sides."""
    height = np.exp(-((WEST - west) ** 2 + (NORTH - north) ** 2) / 0.05)
    return torch.tensor(np.array([[(WEST - west) * height, (NORTH - north) * height, height]]))


def test_each_batch_is_half_flaring_and_an_epoch_shows_every_flaring_sample():
    outcome = (np.arange(500) % 25 == 0).astype(float)

    batches = list(balanced(outcome, 16, np.random.default_rng(0)))

    assert [(len(it), outcome[it].sum()) for it in batches] == [(16, 8)] * 3
    assert set(np.flatnonzero(outcome)) <= set(np.concatenate(batches))


@pytest.mark.parametrize(
    ("motion", "place"),
    [
        ([[0, -1], [1, 0]], (-0.2, 0.4)),
        ([[-1, 0], [0, 1]], (-0.4, 0.2)),
        ([[1, 0], [0, -1]], (0.4, -0.2)),
        ([[0.6, -0.8], [0.8, 0.6]], (0.08, 0.44)),
    ],
)
def test_the_horizontal_field_moves_with_the_picture(motion, place):
    found = moved(hill(0.4, 0.2), torch.tensor([motion], dtype=torch.float64))

    np.testing.assert_allclose(found, hill(*place), atol=0.01)


def test_augmentation_reaches_every_direction_both_hands_and_both_polarities():
    pictures = hill(0.5, 0).repeat(100, 1, 1, 1)
    pictures[:, :2] = torch.tensor([0, 1.0])[:, None, None] * pictures[:, 2:]

    found = augmented(pictures, Augmentation(polarity=True), np.random.default_rng(0)).numpy()

    total = found.sum(axis=(2, 3))
    west, north = ((found[:, 2] * it).sum(axis=(1, 2)) / total[:, 2] for it in (WEST, NORTH))
    hand = (west * total[:, 1] - north * total[:, 0]) / total[:, 2]
    assert np.histogram(np.arctan2(north, west), 8, (-np.pi, np.pi))[0].all()
    assert set(hand.round(1)) == {-0.5, 0.5}
    assert set(np.sign(total[:, 2])) == {-1, 1}


def test_no_augmentation_changes_nothing():
    off = Augmentation(flips=False, rotations=False)
    found = augmented(hill(0.4, 0.2), off, np.random.default_rng(0))
    np.testing.assert_allclose(found, hill(0.4, 0.2), atol=1e-9)
