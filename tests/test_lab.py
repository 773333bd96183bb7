import gc
from datetime import date

import pandas as pd
import pytest
from typer.testing import CliRunner

import flared
from flared.cli import app


@pytest.fixture
def lab(storm, monkeypatch):
    monkeypatch.setenv("FLARED_STATE_DIR", str(storm.folder))
    return flared.Lab()


def test_replay_gives_the_commands_rows_with_what_happened(lab, tmp_path):
    with pytest.warns(UserWarning, match="consensus was trained on .* no test of its skill"):
        rows = lab.replay(date(2013, 10, 26), "2013-10-31", classes="X1", windows=["0h-24h"])
    command = (
        "replay --from 2013-10-26 --to 2013-10-31 --model consensus --class X1 --window 0h-24h"
    )
    CliRunner().invoke(app, [*command.split(), "--output", tmp_path / "rows.csv"])
    written = pd.read_csv(tmp_path / "rows.csv", parse_dates=["issued_at"])
    assert list(rows) == [*written, "outcome"]
    for column in ("issued_at", "scope", "probability"):
        assert rows[column].tolist() == written[column].tolist()
    # X flares on the true scale peaked on the 28th and the 29th, in AR 11875.
    assert rows["outcome"][rows["scope"] == "disk"].tolist() == [0, 0, 1, 1, 0, 0]
    assert all("11875" in it for it in rows["noaa"][rows["outcome"] == 1].dropna())


def test_an_outcome_past_the_flare_list_is_unknown(lab):
    with pytest.warns(UserWarning, match="was trained on"):
        rows = lab.replay("2013-11-30", "2013-11-30", classes="M1")
    assert rows["outcome"][rows["scope"] == "disk"].isna().tolist() == [False, True, True]


def test_a_trained_model_is_scored_and_can_be_replayed(lab, tmp_path):
    recipe = tmp_path / "mine.yaml"
    recipe.write_text(
        "input: {sharp: [TOTUSJH]}\nrepresentation: vlt\nestimator: lr\nclasses: [C1]"
    )
    scores = lab.train(
        recipe, "2013-08-01", "2013-11-01", output=tmp_path, changes={"every": "13h"}
    )
    [score] = scores.to_dict("records")
    assert (score["scope"], score["class"]) == ("region", "C1")
    assert score["auc"] > 0.7
    assert score["held_out_from"] < pd.Timestamp("2013-11-01", tz="UTC")
    rows = lab.replay("2013-11-02", "2013-11-20", models=tmp_path / "mine")
    by_outcome = rows.groupby("outcome")["probability"].mean()
    assert by_outcome[1] > by_outcome[0]


def test_files_are_read_into_a_store_that_goes_with_the_lab(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    path = tmp_path / "flares.csv"
    path.write_text("peak,class,region\n03/04/2014 10:00,m1.4,2027\n04/04/2014 00:00,C1,\n")
    with pytest.raises(flared.DataError, match="--dates"):
        flared.Lab(path)
    lab = flared.Lab(path, conventions=flared.Conventions(scale="swpc_scaled", dates="day-first"))
    assert "flux scale: swpc_scaled" in lab.imported
    flares = lab.read("flares", end="2014-04-04")
    assert flares[["peak", "goes_class", "noaa_ar"]].to_numpy().tolist() == [
        [pd.Timestamp("2014-04-03T10:00Z"), "M2.0", 12027]
    ]
    assert lab.read("sharp").empty
    assert not (tmp_path / "xdg-state").exists()
    del lab
    gc.collect()
    assert not list(tmp_path.glob("flared-*"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lab: lab.read("flare"), "did you mean flares"),
        (lambda lab: lab.replay("soon", "2014-01-01"), "'soon': write a time"),
        (lambda lab: lab.replay("2014-01-02", "2014-01-01"), "before start"),
        (lambda lab: lab.replay("2014-01-01", "2014-01-02", 24), "with a unit"),
        (lambda lab: lab.train(), "no complete flare list"),
    ],
)
def test_a_mistake_is_one_of_flareds_errors(call, message):
    with pytest.raises(flared.FlaredError, match=message):
        call(flared.Lab())
