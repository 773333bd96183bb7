"""The fine-tuning set, fine-tuning, the sweep and the teacher."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from flared.cli import app
from flared.domain.errors import DataError, ModelError
from flared.domain.progress import silent
from flared.domain.targets import FlareClass
from flared.models.folder import ModelFolder
from flared.models.llm.local import Blueprint
from flared.models.llm.manifest import WEIGHTS
from flared.train.images.sets import ImageSet
from flared.train.images.studio import Studio
from flared.train.llm.dataset import balanced, write_dataset
from flared.train.llm.training import train
from flared.train.recipe import load_recipe
from tests.support.llm import completion, query_of

pytestmark = pytest.mark.slow

C1 = FlareClass.parse("C1")


def lines(path):
    return [json.loads(it) for it in path.read_text().splitlines()]


def flared(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def changes(tiny_qwen):
    schedule = {"steps": 4, "batch": 4, "together": 2, "learning_rate": 0.02}
    return {"base": {"model": str(tiny_qwen), "image_size": 56}, "frames": 2, "schedule": schedule}


@pytest.fixture
def studio(patches, context, tmp_path):
    return Studio(ImageSet.open(patches), context, tmp_path)


def test_balancing_doubles_and_halves_at_the_papers_rate():
    flared_ = np.arange(500) % 5 == 0

    pairs = balanced(flared_, np.random.default_rng(0))

    assert Counter(pairs[:, 0]) == dict.fromkeys(np.flatnonzero(flared_), 2)
    assert len(set(pairs[:, 1])) == 200
    assert not flared_[pairs[:, 1]].any()


def test_the_set_is_in_the_papers_format_and_only_training_is_balanced(patches, tmp_path):
    flared("samples", "jw-flare", "--data", patches, "--set", "frames=2", "--output", tmp_path)

    parts = [lines(tmp_path / f"{it}.jsonl") for it in ("train", "validation", "test")]
    shares = [np.mean([it["response"] == "A" for it in part]) for part in parts]
    assert shares == [1 / 2, 1 / 3, 1 / 4]
    for record in parts[0]:
        assert list(record) == ["query", "response", "history", "images"]
        assert record["query"].count("<image>") == len(record["images"])
        assert all((tmp_path / it).is_file() for it in record["images"])
    pictures = [{it for record in part for it in record["images"]} for part in parts]
    assert sum(map(len, pictures)) == len(set().union(*pictures))


def test_a_sample_is_the_same_in_training_and_serving(studio, tmp_path):
    dataset = write_dataset(load_recipe("jw-flare"), studio.images, tmp_path, silent)

    inputs = dataset.inputs
    served = inputs.asked(inputs.evidence(dataset.test.images.sequence(3, inputs.need)), C1)
    assert dataset.test.examples[3].sample() == served
    assert (inputs.cadence, len(served.images), dataset.classes) == (3600, 4, [C1])


def test_each_ablation_removes_its_part(studio, tmp_path):
    ablated = {"balance": False, "parameters": False, "prompt": "plain", "frames": 1}

    write_dataset(load_recipe("jw-flare", ablated), studio.images, tmp_path, silent)

    records = lines(tmp_path / "train.jsonl")
    assert Counter(it["response"] for it in records) == {"Yes": 12, "No": 32}
    assert {len(it["images"]) for it in records} == {1}
    assert not any(it in records[0]["query"] for it in ("Step 1", "Unsigned flux", "A: Flare"))


def test_a_set_without_flares_is_refused(studio, tmp_path):
    with pytest.raises(DataError, match="must include some with a flare of X1"):
        write_dataset(load_recipe("jw-flare", {"classes": ["X1"]}), studio.images, tmp_path, silent)


def test_fine_tuning_learns_and_its_folder_is_what_was_scored(changes, studio, tmp_path):
    changes["schedule"]["steps"] = 30
    train(load_recipe("jw-flare", changes), studio).write(tmp_path / "model")

    folder = ModelFolder.read(tmp_path / "model")
    manifest = folder.manifest
    assert list(manifest.classes) == [C1]
    assert manifest.calibrated
    assert manifest.scores["test C1"]["auc"]["value"] == 1
    assert manifest.scores["test C1"]["bss"]["value"] > 0.5
    assert manifest.scores["test C1 before fine-tuning"]["bss"]["value"] < 0.1
    assert manifest.scores["not trained, for want of flares"] == "M5, X1"
    assert manifest.scores["frames missing in training"].endswith("%")
    adapter = manifest.lora, folder.graphs[WEIGHTS]
    network = Blueprint(manifest.base, manifest.inputs.prompt.answers, adapter, "cpu", 9)()
    evidence = manifest.inputs.evidence(studio.images.sequence(79, manifest.inputs.need))
    sample = manifest.inputs.asked(evidence, C1)
    scored = np.fromfile(next(tmp_path.glob("*/run-*/test.f64")))[-1]
    assert network.log_odds([sample]) == pytest.approx([scored], abs=1e-4)

    import peft

    other = Blueprint(manifest.base, ("A", "B"), None, "cpu", 9)()
    peft.PeftModel.from_pretrained(other.model, tmp_path / "model")
    assert other.log_odds([sample]) == pytest.approx([scored], abs=1e-4)


@pytest.mark.parametrize("task", ["Fine-tuning", "Scoring test"])
def test_an_interrupted_run_ends_as_an_unbroken_one(changes, studio, tmp_path, monkeypatch, task):
    monkeypatch.setattr("flared.train.llm.descent.CHECKPOINT_SECONDS", 0)
    recipe, done = load_recipe("jw-flare", changes), []

    def watching(description, total):
        def advance(count):
            if description == task and done.append(count) is None and len(done) == 3:
                raise KeyboardInterrupt

        return advance

    with pytest.raises(KeyboardInterrupt):
        train(recipe, replace(studio, progress=watching))
    resumed = train(recipe, replace(studio, progress=watching))

    assert done[3] == sum(done[:3]) > 0
    assert resumed == train(recipe, replace(studio, work=tmp_path / "unbroken"))


def test_recomputing_activations_learns_what_sharing_a_prefix_does(changes, studio, tmp_path):
    for together in (1, 4):
        changes["schedule"] |= {"together": together, "learning_rate": 0.002}
        train(load_recipe("jw-flare", changes), studio)

    alone, shared = (pd.read_csv(it)["loss"] for it in tmp_path.glob("*/losses.csv"))
    np.testing.assert_allclose(alone, shared, atol=2e-3)


def test_compare_sweeps_the_ablations_and_sizes_and_keeps_what_worked(changes, patches, tmp_path):
    changes["schedule"]["steps"] = 1
    recipe = {"method": "llm", "scored_every": "1d", "other_sizes": [str(tmp_path / "absent")]}
    (tmp_path / "tiny.yaml").write_text(json.dumps(recipe | changes))

    with pytest.raises(ModelError, match=r"1 of 6 fits failed.*cannot load the base model"):
        flared("compare", tmp_path / "tiny.yaml", "--data", patches, "--output", tmp_path / "out")

    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    ablations = ["no balancing", "no parameters", "plain prompt", "single frame"]
    assert scores["model"][scores["period"] == "test C1"].tolist() == ["tiny", *ablations]
    assert "before fine-tuning" in (tmp_path / "out" / "tables.md").read_text()


def test_the_teachers_reasoning_is_marked_and_not_asked_for_twice(
    patches, server, tmp_path, monkeypatch
):
    monkeypatch.setenv("TEACHER_KEY", "sk-teacher")
    said = completion(text="**A**", reasoning_content="The flux is large.")
    server.answer = lambda request: 500 if len(server.requests) == 3 else said
    teacher = "--teacher", server.url, "--teacher-key", "TEACHER_KEY", "--count", 4
    arguments = "samples", "jw-flare", "--data", patches, "--output", tmp_path, *teacher

    with pytest.raises(ModelError, match="HTTP 500"):
        flared(*arguments)
    flared(*arguments)

    records = lines(tmp_path / "reasoning.jsonl")
    assert len(server.requests) == 5
    assert [(it["outcome"], it["agrees"]) for it in records] == [("A", True), ("B", False)] * 2
    assert {(it["label"], it["teacher"], it["response"]) for it in records} == {
        ("model-labelled", "served", "The flux is large.\n**A**")
    }
    assert query_of(server.requests[0]) == records[0]["query"]
    assert "Mean gradient" in records[0]["query"]
    assert server.headers[0]["Authorization"] == "Bearer sk-teacher"
