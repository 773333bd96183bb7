import os
import sqlite3
import time
from contextlib import closing
from email.utils import formatdate
from importlib import import_module

import pytest
from flask import Flask

from flared.config.fields import Address
from flared.config.loading import load_settings
from flared.domain.alerts import Alert
from flared.domain.targets import FlareClass
from flared.plugin.hooks import hookimpl
from flared.plugin.registry import BUILT_INS, Registry
from flared.service import server
from flared.service.doctor import surroundings
from flared.service.doctor.examination import examine
from flared.store.state import State
from tests.support import run_flared
from tests.support.daemon import write_config
from tests.support.webhook import Webhook


@pytest.fixture
def registry():
    """Every built-in but the feeds."""
    registry = Registry()
    for module in BUILT_INS:
        if module != "flared.sources.builtin":
            registry.add(import_module(module))
    return registry


@pytest.fixture
def problems(tmp_path, registry):
    def find(**settings):
        config = write_config(tmp_path, **settings)
        reports = examine(lambda: load_settings(config), lambda: registry, 30)
        return {topic: f"{it.text} {it.remedy}" for topic, it in reports if it.level == "problem"}

    return find


def test_dead_feeds_are_a_problem_with_a_remedy(tmp_path):
    done = run_flared("--config", write_config(tmp_path), "doctor")
    assert (done.returncode, done.stderr) == (1, "")
    assert "swpc_flux: no data; the fetch failed" in done.stdout
    assert "-> Check the network" in done.stdout
    assert "consensus (official) forecasts from climatology" in done.stdout


def test_a_sound_installation_has_no_problem_and_nothing_is_sent_or_issued(problems, tmp_path):
    with Webhook() as webhook:
        assert problems(alerts={"sinks": [{"type": "webhook", "url": webhook.url}]}) == {}
    assert webhook.attempts == []
    assert list(State(tmp_path / "state").forecasts.between(0, 2**33)) == []


@pytest.mark.parametrize(
    ("settings", "topic", "advice"),
    [
        ({"forcast": {}}, "configuration", "did you mean forecast?"),
        ({"forecast": {"official": "concensus"}}, "models", "did you mean consensus?"),
        (
            {"alerts": {"sinks": [{"type": "webhook", "url": "${HOOK}"}]}},
            "sinks",
            "HOOK is not set",
        ),
    ],
)
def test_a_wrong_setting_is_the_only_problem(problems, settings, topic, advice):
    found = problems(**settings)
    assert list(found) == [topic]
    assert advice in found[topic]


def test_a_broken_model_is_named(problems, registry):
    class Plugin:
        @hookimpl
        def register_models(self, register):
            register("broken", "no_such_module:Model")

    registry.add(Plugin())
    assert "broken: No module named" in problems()["models"]
    assert problems(models={"broken": {"enabled": False}}) == {}


def test_a_failing_sink_is_reported_from_its_record(problems, state):
    alert = Alert("id", "episode", "flare", "observed", "firing", FlareClass.parse("X1"), 0, "text")
    state.alerts.save([], [alert], lambda alert: ["duty"])
    state.outbox.record_attempt("duty", "HTTP 503")
    sink = {"type": "webhook", "name": "duty", "url": "http://127.0.0.1:9/"}
    assert "1 waiting; last error: HTTP 503" in problems(alerts={"sinks": [sink]})["sinks"]


def test_damage_deep_in_the_database_is_found(problems, state):
    state.database.close()
    with state.database.path.open("r+b") as file:
        file.seek(-4096, os.SEEK_END)
        file.write(b"\xff" * 4096)
    assert "is damaged" in problems()["state"]


@pytest.mark.parametrize(("command", "fault"), [("run", "damaged"), ("forecast", "newer")])
def test_commands_refuse_a_spoilt_database_and_leave_it(problems, state, tmp_path, command, fault):
    state.database.close()
    path = state.database.path
    if fault == "damaged":
        path.write_bytes(b"\0" * 100 + path.read_bytes()[100:])
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    assert fault in problems()["state"]
    done = run_flared("--config", write_config(tmp_path), command)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert fault in line
    assert "restore a backup" in line.lower()
    assert path.read_bytes() == before


def serving(routes):
    app = Flask(__name__)
    for path, reply in routes.items():
        app.add_url_rule(path, path, lambda reply=reply: reply)
    return server.answer(app, Address("127.0.0.1", 0))


@pytest.mark.parametrize(
    ("offset", "text"), [(0, "agrees with"), (3 * 3600, "3 h behind"), (-600, "10 min ahead of")]
)
def test_the_clock_is_compared_with_swpcs(offset, text):
    address = serving({"/": ("", {"Date": formatdate(time.time() + offset, usegmt=True)})})
    [finding] = surroundings.clock(f"http://{address}", 30)
    assert finding.text == f"{text} SWPC's server"
    assert (finding.level == "problem") is bool(offset)


@pytest.mark.parametrize(
    ("ready", "level", "text"),
    [
        ({"ok": True}, "ok", "healthy and forecasting"),
        (({"ok": False, "error": "no current forecast"}, 503), "problem", "no current forecast"),
        ("<html>", "problem", "does not answer as flared"),
    ],
)
def test_what_listens_on_the_port_is_asked_how_it_is(ready, level, text):
    [finding] = surroundings.daemon(serving({"/healthz": {"ok": True}, "/readyz": ready}))
    assert finding.level == level
    assert text in finding.text
