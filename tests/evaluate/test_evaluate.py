import numpy as np
import pandas as pd
import pytest

from flared.domain.times import DAY, parse_time
from flared.evaluate.evaluation import Evaluation
from flared.evaluate.periods import Period
from flared.evaluate.report import markdown, write_report
from flared.evaluate.results import SWPC, Key, score_table
from flared.evaluate.trials import Trial
from tests.support import run_flared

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


def test_no_fold_trains_within_a_crossing_of_its_test():
    period = Period(parse_time("2010-01-01"), parse_time("2016-01-01"))
    pairs = period.partitions(pairs=True)
    assert (len(period.years()), len(pairs)) == (6, 4)
    assert pairs[1].training_start == pairs[0].start
    assert all(it.start - it.training[1] > 15 * DAY for it in period.years() + pairs)


def made_up(name):
    random = np.random.default_rng(0)
    truth = random.beta(1, 3, 1500)
    outcome = (random.random(1500) < truth).astype(float)
    samples = pd.DataFrame(
        {"issued_at": np.arange(1500) * DAY, "outcome": outcome, "threshold": 0.25, "part": 0}
    )
    nearly = (truth + random.normal(0, 0.002, 1500)).clip(0, 1)
    forecasts = pd.DataFrame({name: truth, SWPC: nearly, "1-day persistence": np.roll(outcome, 1)})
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
