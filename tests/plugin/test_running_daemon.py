"""Plugins dropped into a real daemon, and its reload."""

import shutil
import signal
import subprocess
import sys
from itertools import pairwise

import psutil
import pytest

from flared.plugin.scaffold import write_plugin
from flared.store.observations import END_OF_TIME
from flared.store.state import State
from tests.support import run_flared
from tests.support.daemon import running_daemon, write_config
from tests.support.plugins import CRASHES, EXAMPLES, drop, drop_model, install, is_alive, model_code
from tests.support.webhook import Webhook, eventually

pytestmark = pytest.mark.slow

EVERY = 3

UNKNOWN_REGION = """
    import flared, numpy as np

    class Model:
        card = flared.ModelCard("")

        def predict(self, snapshot, targets):
            shape = len(snapshot.regions) + 1, *targets.shape
            return flared.Prediction(regions=flared.Answers(np.zeros(shape), "guess"))

    @flared.hookimpl
    def register_models(register):
        register("unknown_region", lambda context: Model())
"""


def drop_broken(folder):
    """Returns each one's name, and what its error must say."""
    expected = {"nan": "it gave nan", "too_high": "it gave 1.7", "unknown_region": "shaped (1,"}
    drop_model(folder, "nan", "float('nan')")
    drop_model(folder, "too_high", "1.7")
    drop(folder, "unknown_region", UNKNOWN_REGION)
    for fault, (code, message) in CRASHES.items():
        drop_model(folder, fault, code)
        drop(folder, f"import_{fault}", f"import ctypes, os, sys, time\n{code}")
        expected |= {fault: message, f"import_{fault}": message}
    return expected


@pytest.mark.timeout(600)
def test_each_kind_runs_beside_each_broken_kind_and_the_official_forecast_keeps_time(tmp_path):
    folder, site = tmp_path / "plugins", tmp_path / "site"
    site.mkdir()
    limits = {"hangs": {"deadline": "2s"}, "eats": {"memory": "300MB"}}
    limits |= {"import_eats": limits["eats"]}
    config = write_config(tmp_path, forecast={"every": f"{EVERY}s"}, models=limits)
    state = State(tmp_path / "state")
    with running_daemon(config, env={"PYTHONPATH": str(site)}) as daemon:
        daemon.wait_until_ready()
        drop_model(folder, "file")
        drop(folder / "package", "__init__", "from .model import register_models")
        drop(folder / "package", "model", model_code("package"))
        shutil.copytree(EXAMPLES / "logistic", folder / "folder")
        install(site, "installed", model_code("installed"))
        write_plugin("feed", "sources", folder)
        broken = drop_broken(folder)
        spawns = "subprocess.Popen(['sleep', '600']) and 0.25"
        drop_model(folder, "parent", spawns)

        def have_forecast():
            return {it.model for it in state.forecasts.latest(0, END_OF_TIME)}

        sound = {"file", "package", "folder", "installed", "parent"}
        # In the order in which they are read, so that no single wait is long.
        for name in sorted(sound | broken.keys(), key=lambda it: (it == "installed", it)):
            if name in sound:
                daemon.wait_for(lambda name=name: name in have_forecast(), name)
                continue
            daemon.wait_for(
                lambda name=name: daemon.metric("flared_model_up", model=name) == [0], name
            )
            [line] = [it for it in daemon.log.splitlines() if f" {name} " in it and "ERROR" in it]
            assert broken[name] in line
        assert not have_forecast() & broken.keys()
        assert all(daemon.metric("flared_model_up", model=it) == [1] for it in sound)
        assert daemon.metric("flared_source_up", source="feed")

        modules = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "flared", "--config", config, "--help"],
            capture_output=True,
            text=True,
            check=True,
        ).stderr
        assert not any(it in modules for it in ("flared.plugin", "numpy", "pydantic"))

        family = psutil.Process(daemon.process.pid).children(recursive=True)
        assert "sleep" in [it.name() for it in family if is_alive(it)]
        daemon.stop(signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, family)))

    official = state.forecasts.between(0, END_OF_TIME, model="consensus")
    times = [it.samples["issued_at"][0] for it in official]
    # To wait for the import that hangs would take ten cycles. A loaded machine may cost one.
    assert max(later - earlier for earlier, later in pairwise(times)) <= 2 * EVERY + 1


def test_sighup_promotes_a_model_and_refuses_a_bad_configuration(tmp_path):
    def reload(expected, **settings):
        before = daemon.log.count(expected)
        write_config(tmp_path, **settings)
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_for(lambda: daemon.log.count(expected) > before, expected)

    def official():
        return [
            it
            for it in ("consensus", "mine")
            if daemon.metric("flared_official_model_info", model=it)
        ]

    card = "calibrated, alert_thresholds = True, {'disk': {'X1': 0.2}}"
    drop_model(tmp_path / "plugins", "mine", body=card)
    drop_model(tmp_path / "plugins", "raw", "1 / 0")
    config = write_config(tmp_path)
    with running_daemon(config) as daemon, Webhook() as webhook:
        daemon.wait_for(lambda: daemon.rows(model="mine"), "the shadow forecast")
        daemon.wait_for_log("model raw failed")
        listed = run_flared("--config", config, "plugins", "list").stdout
        assert "raw.py: ZeroDivisionError" in listed

        reload("forecast.every: 'soon'", forecast={"every": "soon"})
        reload("'raw' is not calibrated", forecast={"official": "raw"})
        reload("did you mean mine?", forecast={"official": "mien"})
        assert official() == ["consensus"]

        reload(
            "http.listen has changed, which takes effect only after a restart",
            forecast={"official": "mine", "every": "1s"},
            alerts={"sinks": [{"type": "webhook", "url": webhook.url}]},
            models={"raw": {"enabled": False}},
            http={"listen": "127.0.0.1:1"},
        )
        [alert] = webhook.wait_for({"kind": "forecast", "class": "X1"})
        assert (alert["evidence"]["model"], alert["evidence"]["threshold"]) == ("mine", 0.2)
        assert official() == ["mine"]
        assert not daemon.metric("flared_model_up", model="raw")
        stored = State(tmp_path / "state").forecasts
        daemon.wait_for(
            lambda: len(list(stored.between(0, END_OF_TIME, model="mine"))) > 3, "cycles"
        )

        family = psutil.Process(daemon.process.pid).children(recursive=True)
        assert daemon.stop() == 0
        eventually(lambda: not any(map(is_alive, family)))
        assert "Traceback" not in daemon.log
        assert "leaked" not in daemon.log
