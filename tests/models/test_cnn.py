"""Pictures, remembered cubes, and the bundled CNN."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from flared.cli import app
from flared.domain.errors import DataError, ModelError
from flared.domain.magnetograms import Frame
from flared.domain.targets import FlareClass, Targets
from flared.domain.times import HOUR
from flared.models.builtin import BUNDLED
from flared.models.cnn import cubes
from flared.models.cnn.attention import attention
from flared.models.cnn.cubes import Cubes
from flared.models.cnn.manifest import Input
from flared.models.cnn.pictures import Layer, layer_of, level_of, picture
from flared.models.folder import ModelFolder
from flared.models.loading import open_folder
from flared.represent.field.cube import Cube
from flared.represent.field.extrapolation import Extrapolation
from flared.sources.files.fits import read_fits
from flared.train.images.scores import strong_flux
from flared.train.images.sets import ImageSet
from flared.train.images.splits import SplitRule
from flared.train.images.trial import trial
from tests.support.image_sets import START, bipole
from tests.support.images import HARP_377, HARP_2491, MAGNETOGRAMS, fits_path

TARGETS = Targets.of(["C1", "M1"], ["0h-24h", "24h-48h"])
COARSE = Extrapolation(max_cells=10_000, steps=2, height=15)
FRAME = bipole(np.random.default_rng(0), harp=7, time=START)


def test_a_picture_has_north_up_and_the_field_in_local_axes():
    br, bp, bt = np.zeros((3, 20, 40), np.float32)
    br[10:, :20], bp[:], bt[:], br[0, -1] = 2000, 600, 800, np.nan
    frame = Frame({"Br": br, "Bp": bp, "Bt": bt})

    west, north, up = picture(layer_of(frame, Input(field="vector", level=0), None), 500, 16, None)

    assert [up[0, 0], up[0, -1], up[-1, 0], up[-1, -1]] == [1, 0, 0, 0]
    np.testing.assert_allclose([west, north], np.full((16, 16, 2), [0.6, -0.8]).T, atol=1e-3)


def test_level_two_is_twenty_pixels_up():
    pixels_up = 4 * np.arange(8.0)[:, None, None] * np.ones((3, 8, 2, 2))
    cube = Cube(pixels_up, 4 * FRAME.pixel_size)

    layer = layer_of(FRAME, Input(level=2), lambda frame, level: level_of(cube, level))

    np.testing.assert_array_equal(layer.values, np.full((1, 2, 2), 20))


def test_a_missing_segment_is_named():
    with pytest.raises(DataError, match="reads the segments Br, Bp, Bt, and there is no Bp or Bt"):
        layer_of(Frame({"Br": np.ones((9, 9))}), Input(), None)


def test_the_last_cube_starts_the_next_but_never_an_earlier_or_much_later_one(tmp_path):
    def warm(**changes):
        return Cubes(COARSE, "cpu", tmp_path).of(replace(FRAME, **changes)).warm

    assert not warm()
    assert warm(time=START + HOUR)
    assert not warm(time=START + HOUR, nrt=True)
    assert not warm(time=START)
    assert not warm(time=START + 7 * HOUR)
    assert len(list(tmp_path.glob("*.npz"))) == 2


def test_a_frame_is_extrapolated_once_unless_its_cube_is_damaged(tmp_path):
    remembered = Cubes(COARSE, "cpu", tmp_path)
    first = remembered.of(FRAME)

    np.testing.assert_array_equal(remembered.of(replace(FRAME, segments={})).b, first.b)
    (tmp_path / remembered.name(FRAME)).write_bytes(b"cut")
    np.testing.assert_array_equal(remembered.of(FRAME).b, first.b)


def test_a_cube_that_cannot_be_kept_is_still_given(tmp_path, caplog):
    (tmp_path / "taken").touch()

    cube = Cubes(COARSE, "cpu", tmp_path / "taken").of(FRAME)

    np.testing.assert_array_equal(cube.b, Cubes(COARSE, "cpu", None).of(FRAME).b)
    assert "will start cold" in caplog.text


def test_the_cubes_keep_to_their_size(tmp_path, monkeypatch):
    remembered = Cubes(COARSE, "cpu", tmp_path)
    monkeypatch.setattr(cubes, "MAX_BYTES", 2.5 * remembered.of(FRAME).b.nbytes)

    frames = [replace(FRAME, harp=it) for it in range(1, 5)]
    for frame in frames:
        remembered.of(frame)

    assert {it.name for it in tmp_path.glob("*.npz")} == set(map(remembered.name, frames[-2:]))


def test_attention_falls_where_the_network_looks():
    shown = picture(Layer(np.ones((1, 40, 40)), 1), 1, 40, None)

    added = attention(shown, lambda it: 2 * it[:, 0, 1, 38] - it[:, 0, 30, 5])

    expected = np.zeros((10, 10))
    expected[0, 9], expected[7, 1] = 2, -1
    np.testing.assert_array_equal(added, expected)


@pytest.fixture(scope="module")
def bundled(context):
    return open_folder(BUNDLED / "cnn-los", context)


def line_of_sight(values=FRAME.segments["Br"], **keywords):
    return [Frame({"magnetogram": values}, **keywords)]


def test_it_answers_only_its_class_and_day_within_its_longitudes(bundled):
    sequences = [line_of_sight(longitude=it) for it in (-59, 61, -61, math.nan)]

    answers = bundled.answer(sequences, TARGETS)

    assert np.argwhere(np.isfinite(answers.probability)).tolist() == [[0, 0, 0], [3, 0, 0]]
    assert "no longitude is known" in answers.drivers[3][0]


def test_a_blank_image_gets_no_answer_and_costs_no_other_its_own(bundled):
    blank = line_of_sight(np.full((50, 50), np.nan))

    answers = bundled.answer([blank, line_of_sight()], TARGETS)

    assert np.isfinite(answers.probability[:, 0, 0]).tolist() == [False, True]
    with pytest.raises(ModelError, match="100% of the image is blank"):
        bundled.answer([blank], TARGETS)


def test_a_sharp_is_read_at_the_scale_of_the_training_patches(bundled, real_data):
    manifest = ModelFolder.read(BUNDLED / "cnn-los").manifest
    sharp = read_fits(fits_path(HARP_377, "magnetogram"))
    patch = manifest.view.picture(sharp.segments["magnetogram"], sharp.pixel_size)[::-1]

    sequences = [[sharp], line_of_sight(patch, pixel_size=manifest.view.pixel_size)]
    from_sharp, from_patch = bundled.answer(sequences, TARGETS).probability[:, 0, 0]

    assert manifest.view.pixel_size == pytest.approx(10 * sharp.pixel_size, rel=1e-3)
    assert from_sharp == from_patch


@pytest.mark.slow
def test_the_bundled_scores_are_what_the_served_model_earns(bundled, real_data):
    manifest, level = ModelFolder.read(BUNDLED / "cnn-los").manifest, FlareClass.parse("C1")
    images = ImageSet.open(MAGNETOGRAMS / "ar_patches_2026.parquet")
    test = SplitRule(**manifest.recipe["split"]).of(images).test
    sequences = [test.sequence(row, bundled.card.images) for row in range(len(test))]

    probability = bundled.answer(sequences, TARGETS).probability[:, 0, 0]

    baseline = np.array([strong_flux(it[-1]) for it in sequences])
    found, recorded = trial(test, test.labels(level), probability, baseline, 0.25), manifest.scores
    for score in ("auc", "baseline_auc", "bss"):
        assert found[score] == pytest.approx(recorded["test C1"][score], abs=0.002)
    assert found["baseline_auc"]["value"] == pytest.approx(0.78, abs=0.005)
    assert not bundled.card.has_seen(*test.samples["issued_at"].agg(["min", "max"]))


def test_the_command_answers_for_a_file_and_draws_what_was_looked_at(real_data, tmp_path):
    def predict(*arguments):
        words = ["predict", "--model", "cnn-los", "--json", *map(str, arguments)]
        [row] = json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)
        return row

    large = predict("--saliency", tmp_path / "looked.png", fits_path(HARP_377, "magnetogram"))
    small = predict(fits_path(HARP_2491, "Br"))

    assert (large["class"], large["basis"]) == ("C1", "magnetogram")
    assert large["probability"] > small["probability"]
    assert Image.open(tmp_path / "looked.png").size == (1000, 460)
