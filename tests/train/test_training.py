import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from flared.domain.errors import ConfigError, ModelError
from flared.domain.tables import FLARES, SHARP, Coverage, Records
from flared.domain.targets import ALERT_TARGETS, Targets
from flared.domain.times import DAY, parse_time
from flared.forecast.issuing import issue
from flared.models.consensus.rates import SLOPES, SPANS, chance, depth, expected_flares, exposure
from flared.models.folder import ModelFolder
from flared.models.loading import open_folder, serve
from flared.sources.files.importing import import_archives
from flared.store.state import State
from flared.train.consensus.descent import loss_gradient
from flared.train.estimators.bayes import NaiveBayes
from flared.train.estimators.svm import SupportVectorMachine
from flared.train.estimators.votes import Tree, forest_graph
from flared.train.recipe import load_recipe
from flared.train.training import train, trainer_for
from flared.train.workshop import Workshop
from tests.support import run_flared
from tests.support.images import patch_records
from tests.support.records import snapshot

START, END = parse_time("2013-07-01"), parse_time("2013-11-01")


def quick(name):
    recipe = load_recipe(name)
    if name == "consensus":
        small = {
            it: getattr(recipe, it).model_copy(update={"steps": 200, "members": 1})
            for it in ("region", "disk")
        }
        return recipe.model_copy(update=small)
    return recipe.model_copy(
        update={"classes": recipe.classes[:2], "sampling": [{"undersample": {"limit": 100}}]}
    )


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    features = random.normal(3, 1, (500, 6)).astype(np.float32)
    return features, features[:, 0] + features[:, 1] ** 2 / 6 + random.normal(0, 0.5, 500) > 5


def test_the_svm_graph_equals_scikit_learns(problem, context):
    scores = context.runtime.load(SupportVectorMachine().fit(*problem, 0))(problem[0])
    np.testing.assert_allclose(
        scores[:, 0], SVC().fit(*problem).decision_function(problem[0]), atol=2e-3
    )


def test_the_bayes_graph_equals_scikit_learns(problem, context):
    scores = context.runtime.load(NaiveBayes().fit(*problem, 0))(problem[0])
    expected = np.diff(GaussianNB().fit(*problem).predict_joint_log_proba(problem[0]))
    np.testing.assert_allclose(np.sinh(scores) * 6, expected, atol=1e-3)


def test_the_forest_graph_equals_scikit_learns(problem, context):
    features, labels = problem
    forest = [
        (DecisionTreeClassifier(min_samples_leaf=3).fit(features[:, it], labels), it)
        for it in np.array([[0, 1], [5, 1], [2, 0]])
    ]
    ayes = sum(tree.predict_proba(features[:, columns])[:, 1] for tree, columns in forest)
    scores = context.runtime.load(forest_graph([Tree.of(*it) for it in forest], (6,)))(features)
    np.testing.assert_allclose(scores[:, 0], np.log((ayes + 0.5) / (3.5 - ayes)), atol=1e-5)


def test_the_rate_gradient_is_that_of_the_served_probabilities():
    targets = Targets.of(["C1", "C5", "X2"], ["0h-24h", "2h-80h"])
    labels, seen = np.array([[[1, 1], [0, 1], [np.nan, 0]]]), np.array([[0.5, 0.8, 1]])
    parameters = np.random.default_rng(0).normal(0, 0.5, SPANS + SLOPES)

    def loss(values):
        probability = chance(expected_flares(values[None], targets) * seen[:, :, None], 1.5)
        return -np.nansum(labels * np.log(probability) + (1 - labels) * np.log1p(-probability))

    gradient = loss_gradient(parameters[None], labels, seen, exposure(targets), depth(targets), 1.5)
    np.testing.assert_allclose(gradient[0], approx_fprime(parameters, loss), atol=1e-5)


@pytest.mark.parametrize("name", ["consensus", "seminer", "svm-vstat"])
def test_each_kind_of_recipe_trains_into_a_folder_that_serves_the_same(
    name, storm, context, tmp_path
):
    folder = train(quick(name), Workshop(storm.observations, context), START, END)
    folder.write(tmp_path / name)
    fresh, reopened = serve(folder, context), open_folder(tmp_path / name, context)
    assert reopened.card == fresh.card
    assert reopened.card.calibrated
    assert START <= reopened.card.trained_on[0] < reopened.card.trained_on[1] <= END
    later = snapshot(storm, *range(END, END + 20 * DAY, DAY))
    trained, served = (
        issue(name, it, later, ALERT_TARGETS).probability for it in (fresh, reopened)
    )
    np.testing.assert_array_equal(trained, served)
    assert np.ptp(served[:, 0]) > 0.01


@pytest.mark.parametrize("name", ["consensus", "svm-vstat"])
@pytest.mark.slow
def test_flares_after_the_training_period_do_not_change_the_model(
    name, storm_archive, context, tmp_path
):
    state = State(tmp_path / "copy")
    import_archives([storm_archive], state.observations)

    def version():
        trainer = trainer_for(
            quick(name), Workshop(state.observations, context), START, END + 20 * DAY
        )
        return trainer.fit(START, END).card.version

    before = version()
    peaks = np.arange(END + 600, END + 20 * DAY, 7000)
    state.observations.load(
        Records(FLARES, pd.DataFrame({"time": peaks, "peak": peaks, "flux": 5e-4}))
    )
    assert version() == before


@pytest.mark.slow
def test_a_users_recipe_trains_from_the_command_line(storm_archive, tmp_path):
    (recipe := tmp_path / "mine.yaml").write_text(
        "input: {sharp: [usflux, R_VALUE]}\npreprocess: [arcsinh, zscore]\nrepresentation: vlt\n"
        "estimator: {svm: {C: 2}}\nclasses: [M1]\nsampling: undersample\n"
    )
    result = run_flared("train", recipe, "--data", storm_archive, "--output", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    assert "Reading history for mine" in result.stderr
    manifest = ModelFolder.read(tmp_path / "out" / "mine").manifest
    assert manifest.input.sharp == ["USFLUX", "R_VALUE"]
    assert manifest.scores["region M1"]["auc"] > 0.75


def test_training_does_not_overwrite_other_files(tmp_path):
    (tmp_path / "consensus").mkdir()
    (tmp_path / "consensus" / "thesis.tex").touch()
    result = run_flared("train", "--output", tmp_path)
    assert "holds more than a model" in result.stderr
    assert (tmp_path / "consensus" / "thesis.tex").exists()


def test_a_keyword_that_the_history_lacks_is_named(state, context):
    state.observations.load(Records(SHARP, patch_records(START, [10])))
    state.observations.load_coverage(Coverage(START - DAY, START + 3 * DAY))
    recipe = load_recipe("svm-vstat", {"input.sharp": ["USFLUX", "TOTBSQ"]})

    with pytest.raises(ModelError, match="has no TOTBSQ, which"):
        train(recipe, Workshop(state.observations, context), START, END)


def test_an_empty_store_and_an_unknown_recipe_are_explained(state, context):
    with pytest.raises(ModelError, match="Import an archive"):
        train(load_recipe("consensus"), Workshop(state.observations, context), START, END)
    with pytest.raises(ConfigError, match="did you mean svm-vstat"):
        load_recipe("svm_vstat")
