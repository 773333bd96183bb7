import json

import pytest
from typer.testing import CliRunner

from flared.cli import app
from tests.alerts.station import disk
from tests.support import DEAD_URL
from tests.support.webhook import eventually


@pytest.fixture
def flared(tmp_path):
    def run(*arguments, sinks=()):
        config = tmp_path / "config.yaml"
        config.write_text(json.dumps({"state_dir": "state", "alerts": {"sinks": sinks}}))
        return CliRunner().invoke(app, ["--config", str(config), "alerts", *arguments])

    return run


def test_history(flared, station):
    assert flared().output == "No alerts yet.\n"
    daemon = station()
    daemon.cycle(disk(m=0.5, x=0.3))
    assert flared("--limit", "1").output.startswith("2026-04-20T12:00:00Z  forecast  X1  firing")
    assert json.loads(flared("--json").output) == daemon.messages
    assert json.loads(flared("--open", "--json").output)[0]["in_force"] == ["M5", "X1"]


def test_a_test_message_is_marked_and_kept_out_of_the_history(flared, webhook):
    sinks = [
        {"type": "webhook", "name": "dead", "url": DEAD_URL},
        {"type": "webhook", "name": "ops", "url": webhook.url, "min_class": "X1"},
    ]
    result = flared("test", sinks=sinks)
    assert result.exit_code == 1
    assert result.output.startswith("dead: failed: no connection")
    assert result.output.endswith("ops: delivered\n")
    (message,) = webhook.messages
    assert message["test"]
    assert message["summary"].startswith("[TEST] ")
    assert flared("test", "--sink", "ops", sinks=sinks).exit_code == 0
    assert "did you mean ops?" in str(flared("test", "--sink", "op", sinks=sinks).exception)
    assert flared().output == "No alerts yet.\n"


def test_sinks_reports_what_was_set_aside(flared, station, webhook):
    webhook.answer = 400
    sink = {"type": "webhook", "name": "ops", "url": webhook.url}
    daemon = station(sink)
    daemon.cycle(disk(x=0.3))
    daemon.alerter.start()
    eventually(lambda: daemon.health.set_aside)
    sink["url"] = "${NOT_SET_IN_THIS_SHELL}"
    assert (
        f"set aside: {daemon.messages[0]['id']} (HTTP 400)" in flared("sinks", sinks=[sink]).output
    )
