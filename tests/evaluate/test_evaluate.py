import numpy as np
import pandas as pd
import pytest

from flared.domain.errors import ConfigError
from flared.domain.tables import FLUX, Records
from flared.domain.times import DAY, format_time, parse_time
from flared.evaluate.evaluation import Evaluation
from flared.evaluate.fits import Fits
from flared.evaluate.periods import Fold, Period
from flared.evaluate.report import markdown, write_report
from flared.evaluate.results import REFERENCES, SWPC, Key, score_table
from flared.evaluate.trials import Trial
from flared.models.folder import ModelFolder
from flared.plugin.registry import check_name
from flared.train.recipe import load_recipe
from flared.train.workshop import Workshop
from flared.verify import league
from tests.support import NOON, ROOT, run_flared

pytestmark = pytest.mark.slow

QUICK = """
method: consensus
every: 11h
region: {dispersion: 1, ridge: 0.003, steps: 300, members: 1}
disk: {dispersion: 2, ridge: 0.03, steps: 300, members: 1}
"""


@pytest.fixture(scope="module")
def report(storm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    (folder / "quick.yaml").write_text(QUICK)
    tests = [
        it for name in ("disk", "regions", "conditions", "warnings") for it in ("--test", name)
    ]
    result = run_flared(
        *("evaluate", folder / "quick.yaml", "--model", "svm-vstat", *tests),
        *("--from", "2013-10-01", "--output", folder),
        env={"FLARED_STATE_DIR": str(storm.folder)},
    )
    assert result.returncode == 0, result.stderr
    return folder


def test_swpcs_score_equals_one_worked_out_from_the_archive_alone(report, storm_archive):
    issued = pd.read_parquet(storm_archive / "swpc_forecasts.parquet")
    issued = issued.query("lead_day == 1 and '2013-10-01T00Z' <= valid_date < '2013-12-01T00Z'")
    flares = pd.read_parquet(storm_archive / "flares.parquet")
    days = flares["peak"][flares["goes_class"].str[0].isin(["M", "X"])].dt.floor("D")
    outcome = issued["valid_date"].isin(days).to_numpy(float)
    scores = pd.read_csv(report / "scores.csv").query("target == 'M, day 1' and score == 'bss'")
    [row] = scores[scores["model"] == SWPC].itertuples()
    assert (row.samples, row.events) == (len(outcome), outcome.sum())
    assert row.value == pytest.approx(
        1 - np.mean((issued["p_m"] - outcome) ** 2) / outcome.var(), abs=1e-4
    )
    assert set(scores["against"].dropna()) == {
        SWPC,
        "SWPC recalibrated",
        "120-day rate",
        "1-day persistence",
    }


def test_the_report_has_every_test_and_flags_a_model_that_saw_the_period(report):
    tables = (report / "tables.md").read_text()
    for expected in ("Numbered regions only", "New install", "Forecast warnings"):
        assert expected in tables
    assert "svm-vstat's training period overlaps the test" in tables
    assert (report / "report.html").read_text().count("data:image/png") == 4
    scores = pd.read_csv(report / "scores.csv").query("test == 'regions' and model == 'quick'")
    own = scores[scores["against"].isna() & (scores["target"] == "≥C1")].set_index("score")["value"]
    assert own["bss"] > 0.2
    assert set(own.index) == {"bss", "tss", "hss", "gs", "f1", "precision", "far", "auc"}


def test_a_fit_is_used_again_until_the_data_change(state, context, tmp_path, monkeypatch):
    class Counting:
        fits = 0

        def fit(self, start, end):
            Counting.fits += 1
            return ModelFolder.read(ROOT / "flared" / "models" / "bundled" / "consensus")

    def fits_after(flux):
        rows = pd.DataFrame({"time": [NOON - 99 * DAY], "satellite": 18, "long": flux})
        state.observations.load(Records(FLUX, rows))
        state.clock.now += 1
        workshop = Workshop(state.observations, context)
        Fits(load_recipe("consensus"), workshop, NOON + DAY, tmp_path).of(Fold(NOON, NOON + DAY))
        return Counting.fits

    monkeypatch.setattr("flared.evaluate.fits.trainer_for", lambda *arguments: Counting())
    assert [fits_after(it) for it in (1e-6, 1e-6, 2e-6)] == [1, 1, 2]


def test_no_plugin_can_be_taken_for_a_reference():
    for name in (*REFERENCES, league.SWPC):
        with pytest.raises(ConfigError):
            check_name(name, "models")


def test_years_after_the_last_partition_are_tested_too():
    folds = Period(parse_time("2018-06-01"), parse_time("2020-07-01")).partitions(pairs=False)
    assert [format_time(it.start)[:7] for it in folds] == ["2018-06", "2019-01", "2020-01"]


def test_the_verdict_against_consensus_is_counted():
    evaluation = made_up("mine", rival="consensus")
    assert "| mine | disk | 1 | 0 | 0 |" in markdown(evaluation)


def test_no_fold_trains_within_a_crossing_of_its_test():
    period = Period(parse_time("2010-01-01"), parse_time("2016-01-01"))
    pairs = period.partitions(pairs=True)
    assert (len(period.years()), len(pairs)) == (6, 4)
    assert pairs[1].training_start == pairs[0].start
    assert all(it.start - it.training[1] > 15 * DAY for it in period.years() + pairs)


def made_up(name, rival="1-day persistence"):
    random = np.random.default_rng(0)
    truth = random.beta(1, 3, 1500)
    outcome = (random.random(1500) < truth).astype(float)
    samples = pd.DataFrame(
        {"issued_at": np.arange(1500) * DAY, "outcome": outcome, "threshold": 0.25, "part": 0}
    )
    nearly = (truth + random.normal(0, 0.002, 1500)).clip(0, 1)
    forecasts = pd.DataFrame({name: truth, SWPC: nearly, rival: np.roll(outcome, 1)})
    trials = {
        Key("disk", "then", "M, day 1"): Trial(
            samples, forecasts, pd.DataFrame(columns=["time", "noaa"])
        )
    }
    return Evaluation(trials, score_table(trials), pd.DataFrame(), [])


def test_beats_is_said_only_where_the_paired_interval_excludes_zero():
    [line] = [it for it in markdown(made_up("mine")).splitlines() if "beats" in it]
    against_swpc, against_persistence = line.strip("| ").split(" | ")[-2:]
    assert "beats" not in against_swpc
    assert against_persistence.startswith("beats")


def test_a_models_name_stays_text(tmp_path):
    write_report(made_up("=<script>$x^$"), tmp_path)
    assert "<script>" not in (tmp_path / "report.html").read_text()
    assert ",=<" not in (tmp_path / "scores.csv").read_text()
