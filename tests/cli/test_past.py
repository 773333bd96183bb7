"""A forecaster follows the storm of October 2013."""

import json
import re

import pytest
from typer.testing import CliRunner

from flared.cli import app
from tests.support import run_flared

STORM = ("--from", "2013-10-22", "--to", "2013-10-26", "--every", "2h")


@pytest.fixture
def flared(storm):
    def run(*arguments, **variables):
        env = {"FLARED_STATE_DIR": str(storm.folder), "FLARED_DEVICE": "cpu", **variables}
        return CliRunner().invoke(app, arguments, env=env)

    return run


def test_a_past_forecast_is_a_bulletin_and_is_not_stored(storm):
    env = {"FLARED_STATE_DIR": str(storm.folder)}
    done = run_flared("forecast", "--at", "2013-10-28T00:00Z", env=env)
    assert done.stdout.startswith("Flare forecast by consensus, issued 2013-10-28T00:00:00Z")
    assert re.search(r"AR 11875 +N\d\dW\d\d( +[<>]?\d+%){4}", done.stdout)
    assert "svm-vstat" in done.stdout
    assert "no test of its skill" in done.stderr
    assert storm.forecasts.latest(0, 2**32) == []


def test_replayed_warnings_give_their_reasons_and_stand_beside_the_flares(flared, storm):
    lines, totals = flared("alerts", "replay", *STORM).stdout.split("\n\n")
    assert lines.splitlines() == sorted(lines.splitlines(), key=lambda it: it[:20])
    assert re.search(r"X1  firing +X1 warning for the disk: \d+% chance .* Why: raised by", lines)
    assert re.search(r"25T15:03:00Z .* X3 peaks \(disk: X1 warning for \d+ h; AR 11882: ", lines)
    assert "disk    X1: 3 of 3 flares were warned of, and 0 of 1 warnings were false" in totals
    assert storm.alerts.recent() == []


def test_a_replay_tries_the_configured_thresholds(flared):
    never = {"FLARED_ALERTS__THRESHOLDS": '{"disk": {"X1": 0.99}}'}
    assert "disk    X1: 0 of 3 flares" in flared("alerts", "replay", *STORM, **never).stdout
    messages = json.loads(flared("alerts", "replay", *STORM, "--json", **never).stdout)
    assert {it["class"] for it in messages if it["subject"] == "disk"} == {"C1", "M5"}


def test_a_period_without_data_says_so(flared):
    done = flared("alerts", "replay", "--from", "1990-01-01", "--to", "1990-01-02")
    assert done.stdout.startswith("No warning")
    assert "no complete flare list" in done.stderr
