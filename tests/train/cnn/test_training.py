"""From a set of images to a model folder. The images are simulated, and show no skill."""

import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from flared.domain.errors import ConfigError, DataError, ModelError
from flared.domain.targets import Targets
from flared.domain.times import DAY
from flared.models.classifier import calibrated
from flared.models.folder import ModelFolder
from flared.models.loading import open_folder
from flared.train.cnn.descent import scores
from flared.train.cnn.gallery import Gallery
from flared.train.cnn.layers import Layers
from flared.train.cnn.trainer import fit
from flared.train.images.sets import ImageSet
from flared.train.images.splits import SplitRule
from flared.train.recipe import load_recipe
from tests.support.image_sets import QUICK, START
from tests.support.images import MAGNETOGRAMS

pytestmark = pytest.mark.slow

M1 = Targets.of(["M1"], ["0h-24h"])


@pytest.fixture(scope="module")
def gallery(recipe, studio):
    return Gallery.of(recipe, studio)


def changed(**keys):
    return load_recipe(
        "cnn-small", QUICK | {key.replace("__", "."): it for key, it in keys.items()}
    )


def test_it_learns_and_says_what_from(trained):
    manifest = ModelFolder.read(trained).manifest

    assert manifest.scores["test M1"]["auc"]["value"] > 0.95
    assert manifest.scores["test M1"]["bss"]["value"] > 0.3
    assert "SIMULATED images of 17 regions, of which 8 flared" in manifest.description
    assert (manifest.calibrated, manifest.max_longitude) == (False, 25)


def test_the_folder_serves_what_training_computed(trained, recipe, gallery, studio, tmp_path):
    fitted, test = fit(recipe, gallery, replace(studio, work=tmp_path)), gallery.test
    model = open_folder(trained, replace(studio.context, cache=tmp_path / "cache"))

    frames = [test.images.sequence(row, model.card.images) for row in range(len(test.images))]
    answers = model.answer(frames, M1)

    expected = calibrated(fitted.calibration, scores(fitted.run.network, test.pictures, 4))
    np.testing.assert_allclose(answers.probability[:, 0, 0], expected, atol=1e-5)
    assert answers.basis == "extrapolated-field+simulated"


@pytest.mark.parametrize("level", [1, 4])
def test_each_level_is_clipped_by_the_photospheres_share(level, studio):
    def clipped(level):
        recipe = changed(input__level=level)
        gallery = Gallery.of(recipe, studio)
        layers = Layers(recipe.input, studio).of(gallery.training.images)
        return gallery.limit, np.mean([np.abs(it.values) > gallery.limit for *_, it in layers])

    (surface_limit, surface_share), (limit, share) = clipped(0), clipped(level)

    assert surface_limit == 500 > limit
    assert share == pytest.approx(surface_share, rel=0.02)


def test_the_test_period_decides_nothing(recipe, gallery, studio, tmp_path):
    swapped = replace(gallery.test, outcome=1 - gallery.test.outcome)
    first, second = (
        fit(recipe, it, replace(studio, work=tmp_path / name))
        for name, it in {"a": gallery, "b": replace(gallery, test=swapped)}.items()
    )
    assert (first.calibration, first.run.areas) == (second.calibration, second.run.areas)
    assert first.trials["test"]["auc"]["value"] == 1 - second.trials["test"]["auc"]["value"]


def test_it_stops_when_validation_stops_improving_and_keeps_the_best(gallery, studio, tmp_path):
    patient = changed(schedule__epochs=40, schedule__patience=2)
    run = fit(patient, gallery, replace(studio, work=tmp_path / "a")).run
    brief = changed(schedule__epochs=run.best_epoch)
    best = fit(brief, gallery, replace(studio, work=tmp_path / "b")).run

    assert len(run.areas) == run.best_epoch + 2 < 40
    np.testing.assert_array_equal(
        *(scores(it.network, gallery.test.pictures, 4) for it in (run, best))
    )


def test_a_stopped_run_resumes_to_the_same_weights(recipe, gallery, studio, tmp_path):
    epochs = []

    def stopping_once(description, total):
        def advance(done):
            epochs.append(description)
            if len(epochs) == 3:
                raise KeyboardInterrupt

        return advance

    broken = replace(studio, work=tmp_path / "broken", progress=stopping_once)
    with pytest.raises(KeyboardInterrupt):
        fit(recipe, gallery, broken)
    resumed = fit(recipe, gallery, broken).run
    whole = fit(recipe, gallery, replace(studio, work=tmp_path / "whole")).run

    assert epochs[3:] == ["Training cnn-small from epoch 4"] * 5
    assert resumed.areas == whole.areas
    for ours, theirs in zip(*(it.optimiser.state.values() for it in (resumed, whole)), strict=True):
        np.testing.assert_array_equal(ours["exp_avg"], theirs["exp_avg"])


def test_damaged_work_is_done_again(recipe, gallery, studio, tmp_path):
    studio = replace(studio, work=tmp_path)
    one = studio.images.where(np.arange(len(studio.images)) == 0)
    [(_, _, layer)] = Layers(recipe.input, studio).of(one)
    areas = fit(recipe, gallery, studio).run.areas
    for path in tmp_path.rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:-99])

    [(_, _, again)] = Layers(recipe.input, studio).of(one)

    np.testing.assert_array_equal(again.values, layer.values)
    assert fit(recipe, gallery, studio).run.areas == areas


def test_all_three_components_can_be_learnt_from(studio, tmp_path):
    recipe = changed(input__field="vector")
    gallery = Gallery.of(recipe, studio)

    assert gallery.training.pictures.shape[1:] == (3, 32, 32)
    assert fit(recipe, gallery, replace(studio, work=tmp_path)).trials["test"]["auc"]["value"] > 0.9


def test_samples_without_a_segment_or_out_of_view_are_left_out(simulated, studio, tmp_path):
    shutil.copytree(simulated, tmp_path / "set")
    for path in (tmp_path / "set" / "definitive-2").glob("*.Br.*"):
        path.unlink()
    recipe = changed(input__level=0, max_longitude=20)

    gallery = Gallery.of(recipe, replace(studio, images=ImageSet.open(tmp_path / "set")))

    assert gallery.left_out == {"not all of Br were collected": 1}
    assert set(gallery.training.images.samples["longitude"]) == {14.5}


@pytest.mark.parametrize(
    "rule", [{}, {"validation_from": "2014-02-01"}, {"test_from": "2014-03-01"}, {"by_month": True}]
)
def test_no_region_is_in_two_periods(rule):
    days = np.arange(0, 700, 3)
    samples = pd.DataFrame({"issued_at": START + days * DAY, "region": days // 10})

    split = SplitRule(**rule).of(ImageSet(samples, None))

    regions = [set(it.samples["region"]) for it in split]
    assert all(regions)
    assert sum(map(len, regions)) == len(set.union(*regions))
    if rule.get("by_month"):
        assert regions[2] == {*range(31, 37), *range(67, 70)}
    else:
        assert max(regions[0]) < min(regions[1]) <= max(regions[1]) < min(regions[2])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"input__level": 20}, "input.level: 20: Input should be less than 20"),
        ({"input__level": 5}, "level 5 is 18.2 Mm up; raise extrapolation.height"),
        ({"input__field": "line-of-sight", "input__level": 1}, "known only at level 0"),
        ({"architecture": "alexnet"}, "input.size must be at least 63 for alexnet"),
        ({"input__levle": 1}, "did you mean level"),
        ({"method": "cnm"}, "did you mean cnn"),
        ({"split": {"by_month": True, "test_from": "2014-01-01"}}, "either dates or by_month"),
    ],
)
def test_a_wrong_recipe_is_explained(keys, message):
    with pytest.raises(ConfigError, match=message):
        changed(**keys)


def test_too_few_flares_are_explained(studio):
    with pytest.raises(
        ModelError, match=r"0 of the 3\d training samples within 30° have a flare of X1"
    ):
        Gallery.of(changed(**{"class": "X1"}), studio)


def test_a_table_of_patches_cannot_be_extrapolated(real_data, studio):
    patches = replace(studio, images=ImageSet.open(MAGNETOGRAMS / "ar_patches_2026.parquet"))
    with pytest.raises(DataError, match="only the line-of-sight field"):
        Gallery.of(changed(**{"class": "C1"}), patches)


def test_training_names_the_extra_that_it_lacks():
    program = "import sys; sys.modules['torch'] = None; import flared.train.cnn.checkpoints"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "flared[images]" in result.stderr
