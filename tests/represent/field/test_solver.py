import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from benchmarks.low_lou import energy_ratio, low_lou, vector_error
from flared.represent.field.arrays import dot
from flared.represent.field.descent import minimise
from flared.represent.field.forcefree import force_free_field
from flared.represent.field.functional import Boundary, Functional
from flared.represent.field.grid import Grid
from flared.represent.field.modes import Modes
from flared.represent.field.potential import potential_field
from flared.represent.field.preprocessing import force_and_torque, preprocessed
from tests.support.fields import twisted_region


def test_the_potential_field_is_that_of_buried_charges():
    z, y, x = np.indices((12, 50, 70))
    offsets = np.stack([x - 30, y - 24, z + 4]), np.stack([x - 38, y - 27, z + 4])
    positive, negative = (it / np.linalg.norm(it, axis=0) ** 3 for it in offsets)
    true = (positive - negative).astype(np.float32)
    found = potential_field(true[2, 0], 12)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found[2, 0], true[2, 0], atol=1e-7)
    np.testing.assert_allclose(found, true, atol=5e-3 * np.abs(true).max())


@pytest.mark.parametrize("measured", [False, True])
def test_the_gradient_is_the_functionals(measured):
    random = np.random.default_rng(0)
    grid = Grid((9, 11, 14), (1.5, 2.0, 2.5))
    faces = random.normal(1, 0.5, (3, *grid.shape))
    boundary = Boundary(faces, 0.3, random.random(grid.shape[1:])) if measured else Boundary(faces)
    functional, modes = Functional(grid, boundary), Modes(grid, boundary)
    point, step = random.normal(0, 0.1, (2, *modes.zeros().shape))
    below, above = (functional(faces + modes.field(point + it * step))[0] for it in (-1e-5, 1e-5))
    gradient = modes.gradient(functional(faces + modes.field(point))[1])
    assert dot(gradient, step) == pytest.approx((above - below) / 2e-5, rel=1e-6)


def test_the_search_follows_rosenbrocks_valley():
    point, steps = minimise(
        lambda it: (rosen(it), rosen_der(it)), np.zeros(4), steps=500, tolerance=0
    )
    np.testing.assert_allclose(point, 1, atol=1e-5)
    assert steps < 500


def test_low_and_lous_case_one_is_recovered_from_its_six_faces():
    true = low_lou(64)
    faces = true.copy()
    faces[:, 1:-1, 1:-1, 1:-1] = 0
    potential = potential_field(true[2, 0], 64)
    found, _ = force_free_field(potential, Boundary(faces), steps=30, tolerance=1e-3)
    assert vector_error(potential, true) > 0.5
    assert vector_error(found, true) < 0.02
    assert energy_ratio(found, true) == pytest.approx(1, abs=0.02)
    found[:, 1:-1, 1:-1, 1:-1] = 0
    np.testing.assert_array_equal(found, faces)


def test_preprocessing_removes_force_torque_and_noise_and_keeps_the_flux():
    true = twisted_region()[:, 0]
    potential = potential_field(true[2], 1)[:, 0]
    measured = true.copy()
    measured[:2] += np.random.default_rng(0).normal(0, 80, true[:2].shape)
    measured[0] += 0.3 * true[2]
    found = preprocessed(measured, potential)
    before, after, target = (
        force_and_torque(it)[0] / np.square(true).sum() for it in (measured, found, potential)
    )
    assert np.abs(before - target).max() > 0.1
    np.testing.assert_allclose(after, target, atol=1e-5)
    np.testing.assert_array_equal(found[2], measured[2])
    assert vector_error(found, true) < 0.6 * vector_error(measured, true)


def test_preprocessing_leaves_a_potential_field_alone():
    potential = potential_field(twisted_region()[2, 0], 1)[:, 0]
    np.testing.assert_allclose(preprocessed(potential, potential), potential, atol=1e-3)
