import shutil

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from flared.cli import app
from flared.compare.partitions import Request
from flared.compare.swansf import named_peak_flux, partition_folders, swansf_partitions
from flared.compare.workers import Workers
from flared.domain.errors import ConfigError, DataError, ModelError
from flared.domain.progress import silent
from flared.domain.targets import FlareClass
from flared.sources.files.instance_table import read_instances
from flared.train.recipe import load_recipe

PNG = b"\x89PNG"


@pytest.fixture
def flared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FLARED_DEVICE", "cpu")
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="module")
def swansf(real_data, tmp_path_factory):
    """The twelve real instances, moved in time to make three partitions in both forms of name."""
    root = tmp_path_factory.mktemp("swansf")
    for count, path in enumerate(sorted((real_data / "swansf").iterdir())):
        table = pd.read_csv(path, sep="\t", dtype=str, parse_dates=["Timestamp"])
        label = path.name.partition("_")[0].removeprefix("lab[").replace("]", "")
        released = f"FQ_ar{count}_s.csv" if label == "NF" else f"{label}:Primary_ar{count}_s.csv"
        for number, name in {1: path.name, 2: released, 3: path.name}.items():
            folder = root / f"partition{number}" / ("FL" if label[0] == "M" else "NF")
            folder.mkdir(parents=True, exist_ok=True)
            times = pd.to_datetime(table["Timestamp"]) + pd.Timedelta(days=365 * (number - 1))
            table.assign(Timestamp=times).to_csv(folder / name, sep="\t", index=False)
    return root


@pytest.mark.parametrize(
    ("name", "flux"),
    [
        ("lab[M]1.5@7571_id[3686]_st[x].csv", 1.5e-5),
        ("lab[NF]_id[3272]_st[x].csv", 0),
        ("X10.2@265:Primary_ar115_s2010.csv", 1.02e-3),
        ("B8.3@265_Secondary_ar115_s2010.csv", 8.3e-7),
        ("FQ_ar1_s2010.csv", 0),
    ],
)
def test_labels_come_from_names(name, flux, tmp_path):
    assert named_peak_flux(tmp_path / name) == flux


@pytest.mark.parametrize("name", ["ar115.csv", "M0@1_ar1_.csv", "Mine.csv"])
def test_a_name_without_a_label_is_refused(name, tmp_path):
    with pytest.raises(DataError, match="no label"):
        named_peak_flux(tmp_path / name)


def test_an_instance_is_its_files_rows_and_a_missing_row_is_a_gap(swansf, settings, tmp_path):
    source = next((swansf / "partition1" / "FL").glob("*7563*"))
    table = pd.read_csv(source, sep="\t")
    (tmp_path / "partition4").mkdir()
    table.drop(index=10).to_csv(tmp_path / "partition4" / source.name, sep="\t", index=False)
    request = Request(["TOTBSQ", "USFLUX"], 60, FlareClass.parse("M1"), 0, 2**33, 1, 0)
    read = swansf_partitions(partition_folders(tmp_path), request, Workers(settings), silent)[4]
    table.loc[10, request.keywords] = np.nan
    np.testing.assert_allclose(read.windows, [table[request.keywords].T], rtol=1e-6)
    assert (read.peak_flux.tolist(), read.flaring.tolist()) == ([3.8e-5], [True])


@pytest.mark.parametrize(
    ("text", "fault"),
    [("", "no rows"), ("Timestamp,USFLUX\n", "tabs"), ("Timestamp\tUSFLUX\nsoon\t1", "soon")],
)
def test_a_damaged_instance_is_named(swansf, tmp_path, text, fault):
    (tmp_path / "FQ_ar1_s.csv").write_text(text)
    with pytest.raises(DataError, match=f"FQ_ar1_s.csv.*{fault}"):
        read_instances([*swansf.glob("partition2/FL/*"), tmp_path / "FQ_ar1_s.csv"])


def test_compare_reads_swansf_reports_a_failure_and_resumes(flared, swansf, tmp_path):
    (tmp_path / "bad.yaml").write_text("input: {sharp: [USFLUX]}\nestimator: {lr: {depth: 1}}")
    options = "--data", swansf, "--regime", "own", "--jobs", 1, "--to", "2015-06-01"
    with pytest.raises(ModelError, match="1 of 3 fits failed"):
        flared("compare", "dt-vlt", "bad.yaml", "rf-ts", *options)
    output = tmp_path / "comparison"
    assert "| own | bad | lr cannot take the options" in (output / "tables.md").read_text()
    scores = pd.read_csv(output / "scores.csv")
    assert scores[["model", "family", "pair", "samples", "events"]].to_numpy().tolist() == [
        ["dt-vlt", "vector", "P1–P2", 12, 4],
        ["rf-ts", "time series", "P1–P2", 12, 4],
    ]
    assert all((output / it).read_bytes().startswith(PNG) for it in ("families.png", "pairs.png"))
    again = flared("compare", "dt-vlt", *options)
    assert "Fitting 0 models, with 1 already done" in again.stderr
    assert "| dt-vlt | " in again.stdout


def test_select_features_writes_what_a_recipe_can_name(flared, swansf, tmp_path):
    keywords = "--keyword", "totbsq", "--keyword", "EPSX", "--keyword", "USFLUX"
    done = flared(
        "select-features", "dt-vlt", *keywords, "--keep", 2, "--data", swansf, "--jobs", 1
    )
    assert "held-out pair, P2–P3" in done.stdout
    (tmp_path / "few.yaml").write_text("input: {sharp: selection/keywords.yaml}\nestimator: dt")
    chosen = load_recipe("few.yaml").input.sharp
    assert len(chosen) == 2
    assert set(chosen) < {"TOTBSQ", "EPSX", "USFLUX"}
    assert len(pd.read_csv(tmp_path / "selection" / "scores.csv")) == 4 * 3
    for plot in ("sizes.png", "wins.png"):
        assert (tmp_path / "selection" / plot).read_bytes().startswith(PNG)


def test_seminer_runs_on_the_store(flared, storm, tmp_path, monkeypatch):
    monkeypatch.setenv("FLARED_STATE_DIR", str(storm.folder))
    windows = "--current", "6h", "--jump", "0m", "--future", "3h", "--step", "2h"
    done = flared("seminer", *windows, "--from", "2013-10-01", "--classifier", "bayes")
    assert "### Flares at ≥C1, split by time" in done.stdout
    scores = pd.read_csv(tmp_path / "seminer" / "scores.csv")
    assert scores["selection"].tolist() == ["none", "relief", "starminer"]
    assert (scores["auc"] > 0.5).all()
    assert (tmp_path / "seminer" / "hours.png").read_bytes().startswith(PNG)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["seminer", "--current", "7m"], "a multiple of 5m"),
        (["seminer", "--future", "0m"], "from 5m to 30d"),
        (["compare", "--sample", "10"], "up to 1"),
        (["compare", "--sample", "nan"], "up to 1"),
    ],
)
def test_a_wrong_option_is_explained(flared, words, remedy):
    assert remedy in flared(*words).stderr


def test_wrong_recipes_and_data_are_explained(flared, swansf, tmp_path):
    with pytest.raises(ConfigError, match="flared evaluate"):
        flared("compare", "seminer")
    with pytest.raises(DataError, match="no X-ray flux"):
        flared("seminer")
    with pytest.raises(DataError, match="give one kind"):
        flared("compare", "dt-vlt", "--data", swansf, "--data", tmp_path)
    shutil.copytree(swansf / "partition1", tmp_path / "partition1")
    with pytest.raises(DataError, match="two partitions"):
        flared("compare", "dt-vlt", "--data", tmp_path / "partition1", "--jobs", 1)
