import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from flared.cli import app
from flared.cli.plugins import NewKind
from flared.domain.errors import ConfigError
from flared.testing import assert_plugin_works
from tests.support import run_flared
from tests.support.daemon import write_config
from tests.support.plugins import EXAMPLES, drop, drop_model


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("kind", NewKind)
@pytest.mark.slow
def test_a_new_plugin_works_as_it_is(tmp_path, kind):
    assert invoke("plugins", "new", "my-own", "--dir", tmp_path, "--kind", kind).exit_code == 0
    assert_plugin_works(tmp_path / "my-own.py", live=True)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine", "File exists"),
        ("consensus", "already among"),
        ("../up", "cannot be a name"),
        ('a"', "cannot be a name"),
    ],
)
def test_new_overwrites_nothing_and_refuses_odd_names(tmp_path, name, message):
    kept = drop(tmp_path, "mine", "work of mine")
    with pytest.raises(ConfigError, match=message):
        invoke("plugins", "new", name, "--dir", tmp_path)
    assert kept.read_text() == "work of mine"


@pytest.mark.parametrize("name", ["mcintosh", "logistic"])
def test_the_example_models_keep_the_contract(name):
    assert_plugin_works(EXAMPLES / name)


def test_check_finds_a_model_whose_replay_would_differ(tmp_path):
    path = drop_model(tmp_path, "moody", "random.random()", at_import="import random")
    done = run_flared("plugins", "check", path)
    assert done.returncode == 1
    assert "problem  model moody: its answers in a replay differ" in done.stdout


@pytest.mark.slow
def test_broken_plugins_are_listed_and_cost_other_commands_nothing(tmp_path):
    folder, config = tmp_path / "plugins", write_config(tmp_path)
    drop_model(folder, "sound", "print('chatter') or 0.25")
    drop_model(folder, "crashes", "os.abort()")
    drop(folder, "exits", "raise SystemExit(3)")

    listed = json.loads(run_flared("--config", config, "plugins", "list", "--json").stdout)
    assert {
        it["name"]: (it["state"], it["error"]) for it in listed if it["origin"] != "built in"
    } == {
        "sound": ("shadow", None),
        "crashes": ("failing", "was killed by signal 6 (Aborted)"),
        "exits": ("failing", "SystemExit: 3 (exits.py, line 1)"),
    }

    rows = json.loads(run_flared("--config", config, "forecast", "--json").stdout)
    assert {it["model"] for it in rows} == {"consensus", "sound"}

    output = tmp_path / "replay.csv"
    replay = (
        "--config",
        config,
        "replay",
        "--from",
        "2020-01-01",
        "--to",
        "2020-01-03",
        "--output",
        output,
    )
    done = run_flared(*replay)
    assert done.returncode == 0
    assert "model crashes failed" in done.stderr
    assert pd.read_csv(output)["model"].value_counts().to_dict() == {"consensus": 36, "sound": 36}
    refused = run_flared(*replay, "--model", "exits")
    assert (refused.returncode, "Traceback" in refused.stderr) == (1, False)
    assert "model exits cannot be loaded: SystemExit" in refused.stderr
