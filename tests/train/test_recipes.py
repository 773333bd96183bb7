"""Every built-in recipe, from history to a served folder."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from flared.domain.errors import ConfigError
from flared.domain.sharp import JSOC_KEYWORDS, LORENTZ_KEYWORDS
from flared.domain.targets import FlareClass, Targets
from flared.domain.times import DAY, HOUR, parse_time
from flared.forecast.issuing import issue
from flared.models.classifier import calibrated, score
from flared.models.folder import ModelFolder
from flared.models.loading import open_folder
from flared.models.pipeline import build
from flared.plugin.models import ModelContext
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.train.recipe import built_in_recipes, load_recipe
from flared.train.regimes import REGIMES, with_regime
from flared.train.training import trainer_for
from flared.train.workshop import Workshop
from flared.verify.outcomes import Outcomes
from tests.support import run_flared
from tests.support.daemon import running_daemon, write_config
from tests.support.records import snapshot
from tests.support.upstream import FakeUpstream, april_week

pytestmark = pytest.mark.slow

START, END = parse_time("2013-10-08"), parse_time("2013-11-14")
TARGETS = Targets.of(["C1"], ["0h-24h"])

VECTORS = "vlt", "vstat", "vstatn", "corgnd", "dsgnd", "corlap", "dslap", "corn2v", "dsn2v"
PAPERS = [
    *(f"{estimator}-{it}" for it in VECTORS for estimator in ("svm", "knn", "mlp", "lr", "dt")),
    *(f"{it}-ts" for it in ("st", "tsf", "rocket", "lstm", "rnn", "minirocket", "rf")),
    *("gcn-cor", "gcn-ds"),
]
CASES = [
    *((it, None) for it in PAPERS),
    *(("lr-vstat", it) for it in REGIMES),
    ("knn-dslap", "optimised"),
]
TINY = {
    "mlp": {"epochs": 5},
    "lstm": {"epochs": 1},
    "rnn": {"epochs": 1},
    "gcn": {"epochs": 1},
    "tsf": {"trees": 3},
    "rf": {"trees": 3},
    "rocket": {"kernels": 20},
    "minirocket": {"features": 168},
    "node2vec": {"walks": 2, "epochs": 3},
    "shapelets": {"candidates": 10},
    "timegan": {"iterations": 1},
}


def shrunk(parts):
    return [{name: it | TINY.get(name, {}) for name, it in part.items()} for part in parts]


def tiny(name, regime=None):
    recipe = with_regime(load_recipe(name), regime) if regime else load_recipe(name)
    changes = {
        "every": 23 * HOUR,
        "classes": [FlareClass.parse("C1")],
        "representation": shrunk(recipe.representation),
        "sampling": shrunk(recipe.sampling),
        "estimator": shrunk([recipe.estimator])[0],
    }
    return recipe.model_copy(update=changes)


@pytest.fixture(scope="module")
def workshop(storm):
    return Workshop(storm.observations, ModelContext(Registry.built_in(), Runtime("cpu")))


@pytest.fixture(scope="module")
def trained(workshop, tmp_path_factory):
    """Gives a case's model folder, and the issue times that it was trained on."""
    parent, done = tmp_path_factory.mktemp("trained"), {}

    def train(name, regime):
        if (folder := parent / f"{name}-{regime or 'own'}") not in done:
            trainer = trainer_for(tiny(name, regime), workshop, START, END - DAY)
            trainer.fit(START, END).write(folder)
            done[folder] = trainer.sample_times.tolist()
        return folder, done[folder]

    return train


@pytest.mark.parametrize(("name", "regime"), CASES)
def test_a_folder_serves_what_training_computed(name, regime, trained, storm, workshop):
    recipe, (folder, times), context = tiny(name, regime), trained(name, regime), workshop.context
    history = snapshot(storm, *times)
    windows, usable = recipe.input.windows(history)
    samples = history.regions[usable]
    flaring = Outcomes(storm.observations, START, END).labels(samples, TARGETS)[:, 0, 0] == 1
    features, _ = recipe.fit(windows, flaring, context.registry, context.runtime)
    saved = ModelFolder.read(folder)
    [output] = saved.manifest.outputs
    scores = score(context.runtime.load(saved.graphs[output.graph]), features)
    expected = samples.assign(expected=calibrated(output.calibration, scores))
    assert np.ptp(scores) > 0

    live = issue(name, open_folder(folder, context), snapshot(storm, times[20]), TARGETS)
    served = pd.merge(live.samples.assign(served=live.probability[:, 0, 0]), expected)
    assert len(served) == (samples["issued_at"] == times[20]).sum() > 1
    np.testing.assert_allclose(served["served"], served["expected"], atol=1e-5)


def test_the_daemon_serves_them_without_any_library_of_training(trained, tmp_path):
    (absent := tmp_path / "absent").mkdir()
    for library in ("torch", "sklearn", "imblearn", "aeon", "numba"):
        (absent / f"{library}.py").write_text(f"raise ImportError('serving imported {library}')")
    names = "lstm-ts", "gcn-cor", "st-ts", "minirocket-ts", "mlp-corn2v"
    folders = [
        trained(*it)[0] for it in [*((it, None) for it in names), ("knn-dslap", "optimised")]
    ]
    for folder in folders:
        shutil.copytree(folder, tmp_path / "plugins" / folder.name)
    config = write_config(tmp_path, plugin_dirs=["plugins"])
    with (
        FakeUpstream(april_week(now_is="2026-04-22T12:00Z")) as upstream,
        running_daemon(config, env=upstream.env() | {"PYTHONPATH": str(absent)}) as daemon,
    ):
        wanted = {it.name for it in folders}
        daemon.wait_for(
            lambda: wanted <= {row["model"] for row in daemon.rows(scope="region")}, "each forecast"
        )
        assert set(daemon.metric("flared_model_up")) == {1}
        assert daemon.stop() == 0
    assert "serving imported" not in daemon.log


@pytest.mark.parametrize(
    "name", [it for it in PAPERS if it[:3] not in ("knn", "mlp", "dt-", "lr-")]
)
@pytest.mark.parametrize("count", [1, 24])
def test_a_recipe_takes_any_keywords(name, count, context):
    recipe = tiny(name)
    keywords = [*JSOC_KEYWORDS[:17], *LORENTZ_KEYWORDS][:count]
    recipe = recipe.model_copy(
        update={"input": recipe.input.model_copy(update={"sharp": keywords})}
    )
    windows = np.random.default_rng(0).normal(0, 1e22, (20, count, 60)).astype(np.float32)
    flaring = np.arange(20) % 2 == 0
    features, _ = recipe.fit(windows, flaring, context.registry, context.runtime)
    graph = build(recipe.estimator, "estimators", context.registry).fit(features, flaring, 0)
    assert np.isfinite(score(context.runtime.load(graph), features)).all()


def test_the_command_lists_each_model_whole():
    listed = {it["name"]: it for it in json.loads(run_flared("recipes", "--json").stdout)}
    assert len(PAPERS) == 54
    assert set(PAPERS) <= set(listed) == set(built_in_recipes())
    assert listed["dt-dslap"]["representation"] == [{"distance-graph": {}}, {"eigenmap": {}}]
    assert listed["dt-dslap"]["estimator"] == {"dt": {}}
    assert len({json.dumps(listed[it]["input"]) for it in PAPERS}) == 1


def test_only_the_optimised_regime_changes_the_preprocessing_and_the_threshold():
    recipe = load_recipe("gcn-ds")
    undersampled, optimised = (with_regime(recipe, it) for it in ("undersampled", "optimised"))
    assert undersampled.sampling == [{"drop-minor": {}}, {"undersample": {}}]
    assert undersampled.preprocess == recipe.preprocess
    assert undersampled.representation == [{"distance-graph": {"attributes": True}}]
    assert optimised.preprocess == [{"fpcknn": {}}, {"lsbzm": {}}]
    assert optimised.representation == [{"distance-graph": {"attributes": True, "threshold": 2}}]
    plain, normalised = (
        with_regime(load_recipe(it), "optimised") for it in ("lr-vstat", "lr-vstatn")
    )
    assert normalised.preprocess == [*plain.preprocess, {"zscore": {"by": "instance"}}]


def test_a_wrong_regime_or_option_is_explained(context):
    with pytest.raises(ConfigError, match="did you mean optimised"):
        with_regime(load_recipe("lr-vlt"), "optimized")
    with pytest.raises(ConfigError, match="consensus is not one"):
        with_regime(load_recipe("consensus"), "optimised")
    with pytest.raises(ConfigError, match=r"knn cannot take .*its options: neighbours"):
        build({"knn": {"k": 3}}, "estimators", context.registry)
    with pytest.raises(ConfigError, match="'training' or 'instance'"):
        build({"zscore": {"by": "sample"}}, "preprocessors", context.registry)


def test_a_recipe_names_the_extra_that_it_lacks():
    program = "import sys; sys.modules['torch'] = None; import flared.train.estimators.neural"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "ConfigError: training this recipe needs torch" in result.stderr
    assert "flared[research]" in result.stderr
