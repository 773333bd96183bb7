import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from flared.domain.errors import DataError
from flared.domain.history import History
from flared.domain.rows import row_dicts
from flared.domain.targets import Targets
from flared.domain.times import DAY, HOUR, parse_time
from flared.forecast.issuing import issue
from flared.forecast.replay import write_csv
from flared.snapshot.snapshot import Snapshot
from tests.support import run_flared
from tests.support.archive import cut_archive
from tests.support.records import snapshot

MODELS = ["consensus", "svm-vstat", "tsf-ts", "seminer"]
TARGETS = Targets.of(["C1", "M1", "M5", "X1"], ["0h-24h", "24h-48h"])
STORM = parse_time("2013-10-28T02:30")


def replayed(state_dir, output, *arguments):
    result = run_flared(
        "replay", "--output", output, *arguments, env={"FLARED_STATE_DIR": str(state_dir)}
    )
    assert result.returncode == 0, result.stderr
    return pd.read_csv(output, dtype={"noaa": str}), result.stderr


def leaders(rows):
    """For each model and day, the numbers of the region most likely to give an M flare."""
    regions = rows.query("scope == 'region' and `class` == 'M1' and start == issued_at")
    top = regions.sort_values("probability").groupby(["model", "issued_at"]).tail(1)
    return {(it.model, it.issued_at[5:10]): str(it.noaa).split() for it in top.itertuples()}


def test_the_storm_of_2013_ranks_its_flaring_regions_first(storm, storm_archive, tmp_path):
    watcher = sqlite3.connect(storm.database.path)
    before = watcher.execute("PRAGMA data_version").fetchone()
    rows, messages = replayed(
        storm.folder, tmp_path / "r.csv", "--from", "2013-10-20", "--to", "2013-11-20"
    )
    assert set(rows["model"]) == set(MODELS)
    assert rows["issued_at"].nunique() == 32
    assert rows["issued_at"].is_monotonic_increasing
    flares = pd.read_parquet(storm_archive / "flares.parquet").query("peak_flux > 6.9e-6").dropna()
    flared = {(it.peak.strftime("%F"), str(it.noaa_ar)) for it in flares.itertuples()}
    regions = rows.query("scope == 'region' and `class` == 'M1' and start == issued_at")
    for model in MODELS[:3]:
        own = regions[regions["model"] == model]
        outcome = [
            any((it.issued_at[:10], number) in flared for number in str(it.noaa).split())
            for it in own.itertuples()
        ]
        assert roc_auc_score(outcome, own["probability"]) > 0.85
    assert "no test of its skill" in messages
    assert watcher.execute("PRAGMA data_version").fetchone() == before


def test_ar_12192_leads_on_every_day_of_its_crossing(real_data, tmp_path):
    archive = cut_archive(real_data / "archive", tmp_path / "a", "2014-10-08", "2014-11-01")
    assert run_flared("import", archive, env={"FLARED_STATE_DIR": str(tmp_path)}).returncode == 0
    rows, _ = replayed(tmp_path, tmp_path / "r.csv", "--from", "2014-10-19", "--to", "2014-10-29")
    first = leaders(rows)
    assert all("12192" in first["consensus", f"10-{day}"] for day in range(19, 30))
    assert all("12192" in first[it, f"10-{day}"] for it in MODELS[1:3] for day in range(20, 29))


def test_any_class_and_window_can_be_asked_for(storm, tmp_path):
    options = ("--model", "consensus", "--class", "m1.43", "--class", "X1", "--window", "2h-26h")
    period = ("--from", "2013-10-27T22:00Z", "--to", "2013-10-27T22:00Z")
    rows, _ = replayed(storm.folder, tmp_path / "r.csv", *period, *options)
    assert set(rows["class"]) == {"M1.43", "X1"}
    assert {*rows["start"], *rows["end"]} == {"2013-10-28T00:00:00Z", "2013-10-29T00:00:00Z"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "concensus"], "did you mean consensus?"),
        (["--class", "big"], "such as C1"),
        (["--every", "24"], "with a unit"),
        (["--to", "2013-01-01"], "--to is before --from"),
        (["--output", "/no/such/folder/r.csv"], "cannot write"),
    ],
)
def test_a_wrong_option_is_explained_and_spares_the_old_output(tmp_path, arguments, message):
    (output := tmp_path / "r.csv").write_text("old")
    result = run_flared(
        "replay", "--from", "2013-10-20", "--to", "2013-10-21", "--output", output, *arguments
    )
    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert output.read_text() == "old"


def test_the_output_is_written_through_a_link(tmp_path):
    (target := tmp_path / "2013.csv").write_text("old")
    (link := tmp_path / "latest.csv").symlink_to(target)
    write_csv(iter([]), link)
    assert link.is_symlink()
    assert target.read_text().startswith("issued_at,model,")


def test_an_output_below_a_file_is_explained(tmp_path):
    (tmp_path / "results").touch()
    with pytest.raises(DataError, match=r"cannot write .*Not a directory"):
        write_csv(iter([]), tmp_path / "results" / "r.csv")


@pytest.mark.parametrize("name", MODELS)
def test_a_batch_equals_its_issue_times_taken_one_by_one(storm, context, name):
    model = context.registry.factory("models", name)(context)
    times = range(STORM - 20 * DAY, STORM + 20 * DAY, 97 * HOUR + 7)
    together = pd.DataFrame(row_dicts([issue(name, model, snapshot(storm, *times), TARGETS)]))
    apart = pd.DataFrame(
        row_dicts(issue(name, model, snapshot(storm, it), TARGETS) for it in times)
    )
    assert together["issued_at"].nunique() >= 8
    pd.testing.assert_frame_equal(together, apart, atol=1e-5)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("change", ["scrambled", "deleted"])
def test_nothing_received_after_an_issue_time_changes_its_forecast(storm, context, name, change):
    model, random = context.registry.factory("models", name)(context), np.random.default_rng(0)
    times = [STORM, STORM + 3 * DAY]
    history = storm.observations.history(*times)

    def altered(records):
        known = records["received_at"] <= STORM
        if change == "deleted":
            return records[known]
        # Later records get other values, and every earlier one is revised a second too late.
        later = pd.concat([records[~known], records[known].assign(received_at=STORM + 1)])
        for column in later.columns.difference(["time", "received_at", "nrt", "harp", "peak"]):
            later[column] = random.permutation(later[column].to_numpy())
        return pd.concat([records[known], later], ignore_index=True)

    other = History(**{name: altered(it) for name, it in vars(history).items() if name != "images"})
    original, changed = (
        pd.DataFrame(row_dicts([issue(name, model, Snapshot(it, times), TARGETS)])).set_index(
            "issued_at"
        )
        for it in (history, other)
    )
    at_storm = "2013-10-28T02:30:00Z"
    pd.testing.assert_frame_equal(
        original.loc[at_storm], changed.loc[at_storm], atol=1e-5, check_dtype=False
    )
    assert not original.equals(changed)
