"""``flared train`` and ``flared compare`` on images."""

import json

import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from flared.cli import app
from flared.domain.errors import ConfigError, ModelError
from flared.models.cnn import cubes
from flared.models.folder import ModelFolder
from tests.support import run_flared
from tests.support.image_sets import QUICK, real_frame, simulated_set, write_set
from tests.support.images import HARP_377, HARP_2491, HARP_7115, fits_path

SET_QUICK = [word for key, it in QUICK.items() for word in ("--set", f"{key}={json.dumps(it)}")]


def invoke(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_a_sweep_extrapolates_each_sample_once_and_plots_the_heights(tmp_path, monkeypatch):
    calls, extrapolate = [], cubes.extrapolate
    monkeypatch.setattr(cubes, "extrapolate", lambda *it: calls.append(it) or extrapolate(*it))
    data, output = simulated_set(tmp_path / "set", 12), tmp_path / "out"
    sweep = ["compare", "cnn-small", "cnn-squeezenet", "--data", data, "--output", output]
    sweep += [*SET_QUICK, "--set", "schedule.epochs=1", "--vary", "input.level=0,1,3", "--jobs", 1]

    first, again = invoke(*sweep), invoke(*sweep)

    assert len(calls) == 24
    assert sum(previous is not None for *_, previous in calls) == 12
    scores = pd.read_csv(output / "scores.csv")
    assert (
        scores.groupby(["period", "model"])["height_mm"].agg(list).tolist() == [[0, 3.6, 10.9]] * 4
    )
    assert scores["simulated"].all()
    assert Image.open(output / "heights.png").size == (1100, 450)
    assert first.stdout.startswith("SIMULATED")
    assert again.stdout == first.stdout
    assert "Training" in first.stderr
    assert "Training" not in again.stderr
    assert not list(output.glob(".work/checkpoints/*"))


def test_one_failed_fit_loses_no_other(simulated, tmp_path):
    sweep = ["compare", "cnn-small", "--data", simulated, "--output", tmp_path, *SET_QUICK]

    with pytest.raises(ModelError, match=r"1 of 2 fits failed.*flare of X1"):
        invoke(*sweep, "--set", "input.level=0", "--vary", "class=X1,M1")

    assert set(pd.read_csv(tmp_path / "scores.csv")["model"]) == {"cnn-small class=M1"}
    assert "### Failed" in (tmp_path / "tables.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train cnn-small", "needs one --data"),
        ("train cnn-small consensus", "train them apart"),
        ("train cnn-small --set seed", "write a key, = and a value"),
        ("train cnn-small --set seed=[1", "as a YAML file would"),
        ("train cnn-small --set seed=1 --set seed=2", "given twice"),
        ("compare cnn-small svm-vstat", "compare them apart"),
        ("compare cnn-small --sample 0.5", "are for SHARP recipes"),
        ("compare cnn-small --vary seed=1,1", "has a value twice"),
        ("compare svm-vstat --vary seed=1,2", "for recipes that learn from images"),
        ("evaluate cnn-small", "score it with flared compare"),
    ],
)
def test_a_wrong_command_is_explained(arguments, message):
    with pytest.raises(ConfigError, match=message):
        invoke(*arguments.split())


@pytest.mark.slow
def test_real_vector_files_go_from_training_to_a_prediction(real_data, tmp_path):
    """The fields are real. Their repeats, times and labels are not."""
    frames = [real_frame(it) for it in (HARP_2491, HARP_377, "6060.20151030_000000", HARP_7115)]
    data = write_set(tmp_path / "set", [([it], row % 2) for row, it in enumerate(frames * 3)])
    model, picture = tmp_path / "models" / "cnn-small", tmp_path / "looked.png"
    changes = *SET_QUICK, "--set", "input.field=vector", "--set", "input.level=3"

    done = run_flared("train", "cnn-small", "--data", data, "--output", model.parent, *changes)
    assert done.returncode == 0, done.stderr
    files = [fits_path(name, it) for name in (HARP_377, HARP_2491) for it in ("Br", "Bp", "Bt")]
    rows = json.loads(
        invoke("predict", "--model", model, "--json", "--saliency", picture, *files).stdout
    )

    assert "validation M1: ROC area 1.00" in done.stdout
    assert 20 < ModelFolder.read(model).manifest.limit < 300
    probability = {it["harp"]: it["probability"] for it in rows}
    assert probability[377] > probability[2491]
    assert len(list(tmp_path.glob("looked-*.png"))) == 2
