import tracemalloc

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from flared.compare.seminer.experiment import CLASSIFIERS, Experiment, Plan
from flared.compare.seminer.series import CADENCE, Series, read_series
from flared.compare.seminer.splits import by_time, shuffled
from flared.domain.errors import DataError, ModelError
from flared.domain.targets import FlareClass, Targets
from flared.domain.times import HOUR, parse_time
from flared.forecast.batches import snapshots
from flared.models.classifier import calibrated, score
from flared.models.loading import serve
from flared.represent import sequences
from flared.represent.sequences import Sliding, whole_sequences
from flared.represent.starminer import StarMiner
from flared.train.classifier import ClassifierTrainer
from flared.train.estimators.one_rule import OneRule
from flared.train.estimators.polynomial import PolynomialSvm
from flared.train.recipe import load_recipe
from flared.train.workshop import Workshop

M1, X1 = map(FlareClass.parse, ["M1", "X1"])


def fitted_scores(estimator, features, labels, others, context):
    return score(context.runtime.load(estimator.fit(features, labels, 0)), others)


@pytest.mark.parametrize("sliding", [Sliding(5, 3, 4), Sliding(4, 0, 1, 3), Sliding(2, 6, 2, 40)])
def test_blocks_give_every_sequence_without_a_gap(sliding, context, monkeypatch):
    monkeypatch.setattr(sequences, "_VALUES_PER_BLOCK", 16)
    series, labels = np.random.default_rng(0).random((2, 300), np.float32)
    series[[50, 51, 200]] = labels[[129, 260]] = np.nan
    expected = [
        (it, series[it:][: sliding.current], labels[: it + sliding.length(1)][-sliding.future :])
        for it in range(0, 301 - sliding.length(1), sliding.step)
    ]
    expected = [(a, b, c.max()) for a, b, c in expected if np.isfinite([*b, *c]).all()]
    found = zip(*whole_sequences(series, labels, sliding, context.runtime), strict=True)
    for parts, wanted in zip(found, zip(*expected, strict=True), strict=True):
        np.testing.assert_array_equal(np.concatenate(parts), wanted)


def test_splits():
    starts = np.arange(0, 300, 3)
    [(training, test)] = by_time(starts, length=30)
    assert (training[-1], test[0], test[-1]) == (171, 201, 297)
    folds = shuffled(starts, 10, seed=0)
    np.testing.assert_array_equal(np.sort(np.concatenate([it for _, it in folds])), starts)
    assert all(len(rest) == 90 and not set(rest) & set(it) for rest, it in folds)


def test_starminer_wants_distinct_means_and_a_uniform_class():
    random = np.random.default_rng(0)
    labels = np.arange(2000) < 500
    features = random.normal(size=(2000, 5)).astype(np.float32)
    features += np.outer(labels, [0, 1, 0, 4, 0.02])
    features[:, 2] = random.random(2000) < np.where(labels, 0.7, 0.3)
    assert StarMiner().fit(features, labels)["selected"].tolist() == [1, 3]
    assert StarMiner(keep=1).fit(features, labels)["selected"].tolist() == [3]
    assert StarMiner(max_deviation=0.5).fit(features, labels)["selected"].tolist() == [1, 2, 3]
    with pytest.raises(ModelError, match="found no feature"):
        StarMiner().fit(features[:, :1], labels)


def test_one_rule_makes_the_textbook_rule_for_temperature(context):
    """The weather data, in buckets of three: play up to 77.5°."""
    temperature = [64, 65, 68, 69, 70, 71, 72, 72, 75, 75, 80, 81, 83, 85]
    play = np.array([it == "y" for it in "ynyyynnyyynyyn"])
    features = np.array(temperature, np.float32)[:, None]
    asked = np.array([[0], [77.4], [77.6], [99]])
    found = fitted_scores(OneRule(min_bucket=3), features, play, asked, context)
    np.testing.assert_allclose(found, [0.7, 0.7, 0.5, 0.5])


def test_one_rule_takes_the_feature_that_errs_least(context):
    features, others = np.random.default_rng(0).random((2, 500, 4), np.float32)
    labels = abs(features[:, 2] - 0.5) < 0.2
    found = fitted_scores(OneRule(), features, labels, others, context)
    assert np.mean(found == (abs(others[:, 2] - 0.5) < 0.2)) > 0.98


def test_the_polynomial_svm_equals_scikit_learns(context):
    features, others = np.random.default_rng(0).normal(-6, 0.5, (2, 200, 8)).astype(np.float32)
    labels = np.hypot(features[:, 0] + 6, features[:, 1] + 6) > 0.6
    scaler = StandardScaler().fit(features)
    source = SVC(kernel="poly", degree=2, gamma="auto", coef0=1)
    source.fit(scaler.transform(features), labels)
    found = fitted_scores(PolynomialSvm(), features, labels, others, context)
    np.testing.assert_allclose(found, source.decision_function(scaler.transform(others)), atol=5e-3)


def test_the_series_marks_peaks_levels_and_gaps(storm, context):
    def read(target, bridge=0):
        period = parse_time("2013-10-20T06:00"), parse_time("2013-11-20")
        return read_series(Workshop(storm.observations, context), *period, target, X1, bridge)

    flares, background, bridged = read("flares"), read("background"), read("background", HOUR)
    assert flares.start == parse_time("2013-10-20T06:00")
    peak = (parse_time("2013-11-05T22:12") - flares.start) // CADENCE
    assert flares.labels[peak - 1 : peak + 2].tolist() == [0, 1, 0]
    assert np.argmax(flares.flux[peak - 6 : peak + 6]) == 6
    assert background.labels[peak] == 1
    gaps = np.isnan(background.flux)
    np.testing.assert_array_equal(np.isnan(background.labels), gaps)
    filled = np.flatnonzero(gaps & np.isfinite(bridged.flux))
    assert background.bridged == 0 < bridged.bridged == len(filled)
    np.testing.assert_array_equal(bridged.flux[filled], bridged.flux[filled - 1])


def test_every_classifier_learns_from_the_reading_that_tells(context):
    """Simulated: a flare follows exactly ten readings after a bright one."""
    flux = 10 ** np.random.default_rng(0).uniform(-7, -5, 1500).astype(np.float32)
    labels = np.roll(flux > 3e-6, 10).astype(float)
    flux[700] = np.nan
    plan = Plan(Sliding(12, 2, 1), ["relief", "starminer"], list(CLASSIFIERS), 1, 400)
    findings = Experiment(Series(0, flux, labels), plan, context).run()
    assert len(findings.scores) == 10
    assert (findings.scores["tss"] > 0.9).all()
    assert [np.flatnonzero(it).tolist() for it in findings.picked.values()] == [[4], [4]]
    assert findings.counts["left out for a gap"] == 12
    assert findings.counts["trained on in a fit"] == 400


def test_shuffled_folds_find_skill_where_there_is_none(context):
    """Simulated: the labels have nothing to do with the flux, but both change slowly."""
    random = np.random.default_rng(0)
    flux = 10 ** np.interp(np.arange(6000), np.arange(0, 6000, 10), random.uniform(-7, -5, 600))
    series = Series(0, flux, np.repeat(random.random(200) < 0.5, 30).astype(float))
    by_time, folded = (
        Experiment(series, Plan(Sliding(50, 5, 1), ["none"], ["knn"], 1, 9999, folds), context)
        .run()
        .scores["tss"][0]
        for folds in (None, 5)
    )
    assert abs(by_time) < 0.2 < 0.8 < folded


def test_memory_does_not_hold_all_the_sequences(context):
    random = np.random.default_rng(0)
    flux = 10 ** random.uniform(-7, -5, 120_000).astype(np.float32)
    series = Series(0, flux, (random.random(len(flux)) < 0.002).astype(float))
    tracemalloc.start()
    Experiment(series, Plan(Sliding(576, 288, 288), ["none"], ["bayes"], 1, 500), context).run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < flux.nbytes * 576 / 2


def test_a_series_of_gaps_is_refused(context):
    series = Series(0, np.tile([1e-6, 1e-6, np.nan], 50), np.zeros(150))
    with pytest.raises(DataError, match="no window is free of gaps"):
        Experiment(series, Plan(Sliding(3, 0, 1), ["none"], ["dt"], 1, 9), context).run()


@pytest.mark.parametrize("name", ["dt", "knn", "oner", "svm", "starminer"])
def test_each_recipe_is_served_as_it_was_trained(name, storm, context):
    recipe = load_recipe(f"seminer-{name}").model_copy(update={"classes": [M1]})
    times = np.arange(parse_time("2013-09-01"), parse_time("2013-11-25"), 11 * HOUR)
    trainer = ClassifierTrainer(recipe, Workshop(storm.observations, context), times)
    folder = trainer.fit(0, times[-1])
    [later] = snapshots(storm.observations, times[-20:])
    windows, usable = recipe.input.windows(later)
    features = recipe.prepare(folder.arrays, context.registry, context.runtime)(windows)
    output = folder.manifest.outputs[0]
    scores = score(context.runtime.load(folder.graphs[output.graph]), features)
    served = serve(folder, context).predict(later, Targets.of([M1], [output.window]))
    assert features.shape == (20, 192)
    np.testing.assert_allclose(
        served.disk.probability[usable, 0, 0], calibrated(output.calibration, scores)
    )
