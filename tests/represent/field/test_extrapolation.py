import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.low_lou import energy_ratio, vector_error
from flared.domain.errors import DataError
from flared.domain.magnetograms import SHARP_PIXEL_SIZE, Frame
from flared.represent.field import extrapolation
from flared.represent.field.components import AS_GIVEN, likely_arrangement
from flared.represent.field.cube import Cube
from flared.represent.field.extrapolation import Extrapolation, extrapolate
from flared.represent.field.lines import traced
from flared.represent.field.potential import potential_field
from flared.represent.field.quality import Quality, energy
from flared.represent.field.warm import CARRIED, carried_over
from tests.support.fields import frame_of, twisted_region

SMALL = Extrapolation(cell_size=1, height=23)
POTENTIAL = Extrapolation(method="potential", cell_size=1, height=23)
CORE = np.s_[:, :12, 10:-10, 10:-10]
QUIET, FLARING = "6060.20151030_000000", "7115.20170906_120000"
RECORDS = [QUIET, FLARING, "7115.20170901_220000", "377.20110215_020000", "2491.20130217_150000"]


@pytest.fixture(scope="module")
def true():
    return twisted_region()


@pytest.fixture(scope="module")
def cube(true):
    return extrapolate(frame_of(true[:, 0]), SMALL)


def cropped(frame, rows, columns):
    return replace(frame, segments={name: it[rows, columns] for name, it in frame.segments.items()})


def test_the_bottom_alone_gives_most_of_a_twisted_field(true, cube):
    potential = extrapolate(frame_of(true[:, 0]), POTENTIAL)
    assert cube.b.shape == potential.b.shape == true.shape
    assert (
        vector_error(cube.b[CORE], true[CORE]) < 0.2 < vector_error(potential.b[CORE], true[CORE])
    )
    assert energy_ratio(cube.b[CORE], true[CORE]) == pytest.approx(1, abs=0.06)
    np.testing.assert_array_equal(cube.b[2, 0], true[2, 0])


def test_a_potential_magnetogram_has_no_free_energy(true):
    frame = frame_of(potential_field(true[2, 0], 1)[:, 0])
    quality = Quality.of(extrapolate(frame, SMALL), SMALL.photosphere(frame))
    assert abs(quality.free_energy) < 0.03 * quality.energy


def test_torch_gives_numpys_field(true, cube, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(extrapolation, "on_device", lambda values, _: torch.asarray(values))
    found = extrapolate(frame_of(true[:, 0]), SMALL)
    assert found.b.dtype == np.float32
    assert vector_error(found.b, cube.b) < 0.01
    assert extrapolate(frame_of(true[:, 0]), SMALL, previous=cube).warm


@pytest.mark.slow
def test_harp_7115_at_its_flare_is_nearly_force_free_and_has_free_energy(sharp):
    frame, settings = sharp(FLARING), Extrapolation()
    cube = extrapolate(frame, settings)
    quality = Quality.of(cube, settings.photosphere(frame))
    assert cube.b.shape == (3, 56, 112, 172)
    assert quality.current_weighted_sine < 0.3
    assert quality.energy > 1.1 * quality.potential_energy
    assert quality.horizontal_match > 0.8


@pytest.mark.parametrize("record", RECORDS)
def test_layer_0_keeps_the_flux_and_points_west_and_north(sharp, record):
    frame, settings = sharp(record), Extrapolation(method="potential", height=1)
    cube = extrapolate(frame, settings)
    br = frame.segments["Br"].astype(float)
    net = cube.b[2, 0].sum() * (cube.cell_size / frame.pixel_size) ** 2
    assert net == pytest.approx(br.sum(), abs=1e-5 * np.abs(br).sum())
    measured = settings.photosphere(frame).b
    for axis in (0, 1):
        assert np.corrcoef(cube.b[axis, 0].ravel(), measured[axis].ravel())[0, 1] > 0.4


@pytest.mark.parametrize("record", RECORDS)
def test_real_components_are_told_apart(sharp, record):
    br, bp, bt = (sharp(record).segments[it] for it in ("Br", "Bp", "Bt"))

    def likely(*images):
        frame = Frame(dict(zip(("Br", "Bp", "Bt"), images, strict=True)))
        return likely_arrangement(Extrapolation().photosphere(frame))

    assert likely(br, bp, bt) == AS_GIVEN
    assert likely(br, bt, bp) == ((0, 2, 1), (1, 1))
    assert likely(bp, bt, br) == ((2, 0, 1), (1, 1))
    assert likely(br, bp, -bt) == ((0, 1, 2), (1, -1))


def test_a_warm_start_is_shorter_and_as_good_after_the_patch_has_grown(sharp):
    settings = Extrapolation(height=40)
    previous = extrapolate(cropped(sharp(QUIET), np.s_[9:], np.s_[14:-7]), settings)
    frame = sharp("6060.20151030_001200")
    warm, cold = extrapolate(frame, settings, previous=previous), extrapolate(frame, settings)
    assert (warm.warm, cold.warm) == (True, False)
    assert warm.steps < cold.steps
    ours, fresh = (Quality.of(it, settings.photosphere(frame)) for it in (warm, cold))
    assert ours.current_weighted_sine < fresh.current_weighted_sine + 0.01
    assert ours.energy == pytest.approx(fresh.energy, rel=0.02)


@pytest.mark.slow
def test_a_long_run_of_warm_starts_does_not_drift_from_a_cold_one(sharp):
    frames = [sharp(f"6060.20151030_00{it}00") for it in ("12", "24", "12", "00")]
    settings = Extrapolation()
    cold = last = extrapolate(frames[-1], settings)
    for frame in frames * 3:
        last = extrapolate(frame, settings, previous=last)
    fresh, warm = (Quality.of(it, settings.photosphere(frames[-1])) for it in (cold, last))
    assert warm.free_energy == pytest.approx(fresh.free_energy, rel=0.05)


def test_the_previous_currents_land_where_their_region_now_is(true, cube):
    added = cube.b - potential_field(cube.b[2, 0], 24)
    moved = np.pad(true[:, 0, 3:], [(0, 0), (0, 2), (5, 0)])
    guess = carried_over(cube, SMALL.photosphere(frame_of(moved)), 30)
    assert guess.shape == (3, 30, 39, 45)
    np.testing.assert_allclose(guess[:, :24, :37, 5:], CARRIED * added[:, :, 3:], atol=1e-2)
    assert not guess[:, 24:].any()


def test_a_previous_cube_on_other_cells_is_used(true, cube):
    assert extrapolate(frame_of(true[:, 0]), SMALL, previous=Cube(cube.b[:, ::2, ::2, ::2], 2)).warm


@pytest.mark.parametrize(("factor", "cell_size"), [(-1, 1), (0, 1), (1, 1e9), (1, 1e-9)])
def test_a_cube_of_something_else_is_ignored(true, cube, factor, cell_size):
    other = Cube(factor * np.abs(cube.b), cell_size)
    found = extrapolate(frame_of(true[:, 0]), SMALL, previous=other)
    assert not found.warm
    np.testing.assert_array_equal(found.b, cube.b)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -2.1e7])
def test_holes_are_filled_from_their_edges(true, cube, bad):
    bottom = true[:, 0].copy()
    bottom[2, 12:14, 12:14] = bottom[0, 26, 20] = bottom[:, :, :3] = bad
    found = extrapolate(frame_of(bottom), SMALL)
    assert vector_error(found.b[CORE], cube.b[CORE]) < 0.1


@pytest.mark.parametrize(
    ("bottom", "reason"),
    [
        (np.ones((3, 7, 40)), "too small or too narrow"),
        (np.ones((3, 10, 30_000)), "too small or too narrow"),
        (np.full((3, 20, 20), math.nan), "only 0% of the patch"),
        (np.zeros((3, 20, 20)), "zero everywhere"),
    ],
)
def test_an_unfit_frame_is_refused(bottom, reason):
    with pytest.raises(DataError, match=reason):
        extrapolate(frame_of(bottom), SMALL)


def test_a_frame_without_its_horizontal_field_is_refused():
    with pytest.raises(DataError, match="has no Bp"):
        extrapolate(Frame({"Br": np.ones((20, 20))}), SMALL)


@pytest.mark.parametrize("horizontal", [0, 1])
@pytest.mark.parametrize("noise", [0, 100])
def test_the_smallest_and_plainest_patches_give_a_finite_field(horizontal, noise):
    bottom = np.random.default_rng(0).normal(100, noise, (3, 8, 9))
    bottom[:2] *= horizontal
    cube = extrapolate(frame_of(bottom, SHARP_PIXEL_SIZE), Extrapolation())
    assert cube.height >= 80
    assert np.abs(cube.b).max() < 10 * np.abs(bottom).max()


@pytest.mark.parametrize("height", [0.1, 80, 1000])
def test_a_huge_patch_gets_coarser_cells(height):
    settings = Extrapolation(method="potential", height=height, max_cells=100_000)
    cube = extrapolate(frame_of(np.ones((3, 900, 2000)), SHARP_PIXEL_SIZE), settings)
    assert cube.height >= height
    assert 70_000 < cube.b[0].size < 130_000
    assert cube.b.shape[3] * cube.cell_size == pytest.approx(2000 * SHARP_PIXEL_SIZE, rel=0.02)


def test_a_layer_is_linear_between_cells():
    cube = Cube(np.arange(4, dtype=np.float32)[:, None, None] * np.ones((3, 4, 2, 2)), 2.0)
    assert [cube.layer(it)[2, 0, 0] for it in (0, 2.5, 6)] == [0, 1.25, 3]
    with pytest.raises(DataError, match=r"from 0 to 6\.0 Mm"):
        cube.layer(6.1)


def test_a_saved_cube_comes_back_and_a_cut_one_is_refused(cube, tmp_path):
    path = tmp_path / "cubes" / "cube.npz"
    path.parent.mkdir()
    cube.save(path)
    loaded = Cube.load(path)
    np.testing.assert_array_equal(loaded.b, cube.b)
    assert (loaded.cell_size, list(path.parent.iterdir())) == (cube.cell_size, [path])
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(DataError, match="cut short"):
        Cube.load(path)


def test_energy_is_in_ergs():
    one_gauss = np.zeros((3, 3, 4, 5))
    one_gauss[2] = 1
    assert energy(one_gauss, 1) == pytest.approx(2 * 4 * 5 * 1e24 / (8 * math.pi))


def test_the_sine_is_that_of_the_angle_between_current_and_field():
    z = np.indices((20, 8, 8))[0] / 10
    # The current is parallel to the horizontal field, at 45° to the whole.
    b = np.stack([np.sin(z), np.cos(z), np.ones_like(z)])
    quality = Quality.of(Cube(b, 1), SMALL.photosphere(frame_of(b[:, 0])))
    assert quality.current_weighted_sine == pytest.approx(math.sqrt(0.5), rel=1e-3)
    assert (quality.fractional_flux, quality.horizontal_match) == pytest.approx((0, 1))


def test_field_lines_about_a_buried_wire_are_half_circles():
    z, _, x = np.indices((12, 5, 41))
    cube = Cube(np.stack([z, 0 * z, 20 - x]).astype(np.float32), 1)
    up, down, cut = traced(cube, np.array([[12.0, 2], [25, 2], [4, 2]]))
    for line, radius, end in (up, 8, 28), (down, 5, 15):
        np.testing.assert_allclose(np.hypot(line[:, 0] - 20, line[:, 2]), radius, atol=0.05)
        np.testing.assert_allclose(line[-1], [end, 2, 0], atol=0.05)
    assert cut[-1, 2] == 11
