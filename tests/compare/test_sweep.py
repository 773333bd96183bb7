import os
import sys
from dataclasses import replace

import numpy as np
import pytest
from distributed import LocalCluster
from sklearn import metrics

from flared.compare.archive import archive_partitions
from flared.compare.comparison import compare, regime_entries
from flared.compare.partitions import Pair, Request, paired
from flared.compare.report import write_report
from flared.compare.results import Results
from flared.compare.scoring import Fitted, decision_threshold, skill
from flared.compare.sweep import Sweep
from flared.compare.workers import Workers, open_context, open_workers
from flared.config.settings import Settings
from flared.domain.errors import ConfigError, DataError, ModelError
from flared.domain.targets import FlareClass
from flared.domain.times import DAY, parse_time
from flared.represent.vectors import LastValues
from flared.train.estimators.linear import Logistic
from flared.train.fitting import Fitting
from flared.train.training import GAP
from flared.train.workshop import Workshop
from tests.support.sweeping import KEYWORDS, STEPS, recipe

RECIPES = [recipe("lr", name="lr"), recipe("dt", name="dt"), recipe("knn", name="knn")]


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(1)
    flaring = random.random(400) < 0.1
    margins = random.normal(size=400) + 1.5 * flaring - 1
    found, yes = skill(margins, flaring), margins >= 0
    (_, false_alarms), (misses, hits) = metrics.confusion_matrix(flaring, yes)
    chance = yes.sum() * flaring.mean()
    assert found == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(flaring, yes),
            "tpr": metrics.recall_score(flaring, yes),
            "tnr": metrics.recall_score(~flaring, ~yes),
            "tss": metrics.balanced_accuracy_score(flaring, yes, adjusted=True),
            "hss": metrics.cohen_kappa_score(flaring, yes),
            "f1": metrics.f1_score(flaring, yes),
            "gs": (hits - chance) / (hits + misses + false_alarms - chance),
            "auc": metrics.roc_auc_score(flaring, margins),
        }
    )
    assert found["auc"] != pytest.approx((1 + found["tss"]) / 2)


def test_the_threshold_lies_midway_whatever_the_scale():
    flaring = np.array([False, False, True, True])
    assert decision_threshold(np.array([0.0, 0.2, 0.8, 1.0]), flaring) == 0.5
    assert decision_threshold(np.array([-9.0, -7, -3, 4]), flaring) == -5


def test_training_ends_a_gap_before_the_test(pairs):
    assert [it.name for it in pairs] == ["P1–P2", "P2–P3"]
    for pair in pairs:
        assert pair.test.issued_at[0] - pair.training.issued_at[-1] == GAP + DAY
    with pytest.raises(DataError, match="two partitions"):
        paired({1: pairs[0].training})


def test_only_training_is_resampled(sweep, pairs):
    entries = regime_entries(RECIPES[:1], ["own", "imbalanced", "undersampled"])
    rows = compare(entries, pairs[:1], sweep).scores.set_index("regime")
    training, test = pairs[0].training, pairs[0].test
    flaring, flareless = training.flaring.sum(), (training.peak_flux == 0).sum()
    assert rows["trained_quiet"].tolist() == [len(training) - flaring, flareless, flaring]
    assert set(rows["samples"]) == {len(test)}
    assert set(rows["events"]) == {test.flaring.sum()}
    assert (rows["tss"] > 0.7).all()


def test_nothing_is_fitted_on_the_test(sweep, pairs):
    """The answers for one half of a test are the same, whatever the other half holds."""
    training, test = pairs[0].training, pairs[0].test
    far_off = replace(test, windows=test.windows + 50 * ~test.flaring[:, None, None])
    both = [Pair("same", training, test), Pair("shifted", training, far_off)]
    [[same, shifted]] = sweep.run([recipe(preprocess="zscore")], both)
    assert same.scores["tpr"] == shifted.scores["tpr"]
    assert shifted.scores["tnr"] < same.scores["tnr"]


def test_a_representation_is_computed_once_for_all_estimators(sweep, pairs, monkeypatch):
    seen, prepare = [], LastValues.prepare

    def counting(*arguments):
        transform = prepare(*arguments)
        return lambda batch: (seen.append(len(batch)), transform(batch))[1]

    monkeypatch.setattr(LastValues, "prepare", counting)
    compare(regime_entries(RECIPES, ["own", "undersampled"]), pairs[:1], sweep)
    assert [it for it in seen if it > 1] == [len(pairs[0].training), len(pairs[0].test)]


def test_it_resumes_after_an_interruption(sweep, pairs, settings, tmp_path, monkeypatch):
    fits, fit = [], Logistic.fit

    def interrupted_the_second_time(*arguments):
        fits.append(1)
        if len(fits) == 2:
            raise KeyboardInterrupt
        return fit(*arguments)

    whole = Sweep(Results(tmp_path / "whole"), Workers(settings)).run([recipe()], pairs)
    monkeypatch.setattr(Logistic, "fit", interrupted_the_second_time)
    with pytest.raises(KeyboardInterrupt):
        sweep.run([recipe()], pairs)
    [first] = (tmp_path / "results").iterdir()
    assert sweep.run([recipe(name="renamed")], pairs) == whole
    assert len(fits) == 3
    first.write_text('{"scores": ')
    assert sweep.run([recipe()], pairs) == whole
    assert len(fits) == 4


def test_a_result_is_keyed_by_its_recipe_data_and_seed(sweep, pairs):
    pair, key = pairs[0], sweep.results.key
    windows = pair.test.windows.copy()
    windows[5, -1, 0] += 1
    edited = replace(pair, test=replace(pair.test, windows=windows))
    relabelled = replace(pair, test=replace(pair.test, flaring=~pair.test.flaring))
    others = [recipe(seed=1), recipe({"lr": {"C": 2}}), recipe(sampling="undersample")]
    keys = [key(recipe(), it) for it in (pair, edited, relabelled)]
    assert len({*keys, *(key(it, pair) for it in others)}) == 6
    narrow = recipe(input={"sharp": KEYWORDS[:2], "steps": STEPS})
    assert key(narrow, pair) == key(narrow, edited)


def test_a_failure_costs_only_its_own_recipe_and_is_reported(sweep, pairs, tmp_path):
    broken = [
        recipe("no-such", name="unknown"),
        recipe(name="shapeless", representation={"relief": {"keep": 2}}),
        recipe(name="short", representation=["vlt", "vstat"]),
    ]
    comparison = compare(regime_entries([*broken, recipe()], ["own"]), pairs, sweep)
    assert comparison.scores["model"].tolist() == ["it", "it"]
    assert comparison.failures["model"].unique().tolist() == ["unknown", "shapeless", "short"]
    text = write_report(comparison, tmp_path)
    assert "| own | unknown | 'no-such' is not among the estimators" in text
    assert "selects from vectors" in text
    write_report(compare(regime_entries(broken, ["own"]), pairs, sweep), tmp_path)
    assert not (tmp_path / "scores.csv").exists()


def test_keywords_are_not_scored_on_what_they_were_selected_on(sweep, pairs):
    until = pairs[1].training.issued_at[-1]
    selected = recipe().model_copy(update={"selected_until": until})
    comparison = compare(regime_entries([selected], ["own"]), pairs, sweep)
    assert comparison.scores["pair"].tolist() == ["P2–P3"]
    assert comparison.left_out["pair"].tolist() == ["P1–P2"]


@pytest.mark.slow
def test_local_processes_and_a_cluster_give_the_same_results(sweep, pairs, settings, tmp_path):
    recipes = [*RECIPES, recipe("svm", representation="vstat", sampling="undersample")]
    expected = sweep.run(recipes, pairs)
    assert not any(isinstance(it, str) for row in expected for it in row)
    with open_workers(settings, 2, None) as workers:
        assert Sweep(Results(tmp_path / "local"), workers).run(recipes, pairs) == expected
        with pytest.raises(ModelError, match="a worker died"):
            list(workers.map(os._exit, [(1,)]))
    sinks = {"sinks": [{"type": "webhook", "url": "http://127.0.0.1:9/secret"}]}
    private = Settings(state_dir=tmp_path, device="cpu", alerts=sinks)
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            local_directory=tmp_path,
        ) as cluster,
        open_workers(private, None, cluster.scheduler_address) as workers,
    ):
        assert Sweep(Results(tmp_path / "cluster"), workers).run(recipes, pairs) == expected
        assert cluster.scheduler.n_tasks >= 6
        assert not workers.settings.alerts.sinks


def test_a_cluster_without_dask_names_the_extra(settings, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ConfigError, match=r"flared\[cluster\]"):
        open_workers(settings, None, "tcp://127.0.0.1:9").__enter__()


def test_the_archive_is_cut_at_swansfs_dates_and_sampled_by_the_seed(storm, context):
    def read(share, seed):
        period = parse_time("2013-10-15"), parse_time("2013-11-01")
        request = Request(KEYWORDS, 60, FlareClass.parse("M1"), *period, share, seed)
        return archive_partitions(Workshop(storm.observations, context), request)

    whole, some, others = read(1, 0), read(0.3, 0), read(0.3, 1)
    assert whole[2].issued_at[-1] < parse_time("2013-10-22") <= whole[3].issued_at[0]
    assert whole[3].issued_at[-1] + DAY <= parse_time("2013-11-01")
    np.testing.assert_array_equal(whole[3].flaring, whole[3].peak_flux >= 1e-5)
    assert whole[3].peak_flux.max() > 1e-4
    drawn = np.isin(whole[3].issued_at, some[3].issued_at)
    np.testing.assert_array_equal(some[3].windows, whole[3].windows[drawn])
    assert 0.2 < drawn.mean() < 0.4
    assert set(others[3].issued_at) != set(some[3].issued_at)


def test_made_up_samples_have_no_say_in_the_threshold(settings):
    quiet, real, made_up = (
        np.linspace(0, 2, 40),
        np.array([0.1, 0.2, 1.8, 1.9, 1.95]),
        np.full(35, 50.0),
    )
    features, flaring = np.concatenate([quiet, real, made_up])[:, None], np.arange(80) >= 40
    with open_context(settings) as context:
        fitted = Fitted(Fitting(recipe("lr"), context), features, flaring, made_up=35)
    assert (fitted.margins(real[:, None]) > 0).tolist() == [False, False, True, True, True]
    assert (fitted.flaring, fitted.quiet) == (40, 40)
