"""Finding and refusing drop-ins, and the stand-ins for those that are not models."""

import json
import shutil
import sys

import pytest

from flared.domain.errors import ConfigError, ModelError
from flared.domain.tables import FLUX
from flared.domain.targets import ALERT_TARGETS
from flared.forecast.issuing import issue
from flared.forecast.lineup import chosen_models
from flared.plugin.scaffold import write_plugin
from flared.plugin.sinks import DeliveryError, RefusedError
from flared.sources.polling import pollers
from flared.testing import sample_alert, sample_snapshots
from flared.testing.samples import COMPLETE, sample_windows
from tests.support.plugins import EXAMPLES, drop, drop_model, model_code

SINK = """
    import os, flared

    class Sink:
        def __init__(self, options):
            pass

        def send(self, alert):
            {send}

    @flared.hookimpl
    def register_sinks(register):
        register("mine", Sink)
"""


def problems(registry):
    return {it.candidate.name: it.problem for it in registry.drop_ins.settle(60)}


def test_what_cannot_be_a_plugin_is_refused_with_the_reason(registry, folder, tmp_path):
    drop(folder, "empty", "")
    drop(folder, "_helper", "1 / 0")
    drop(folder, "future", "FLARED_API = 2")
    drop(folder, "half", model_code("half")[:110] + "(")
    drop(folder, "open", "").chmod(0o666)
    (folder / "unfinished").mkdir()
    shutil.copytree(EXAMPLES / "logistic", folder / "consensus")
    shutil.copytree(EXAMPLES / "logistic", folder / "nosy")
    (folder / "nosy" / "extra").symlink_to(tmp_path)
    expected = {
        "empty": "registers nothing",
        "future": "version 2 of the plugin API, and this flared has version 1",
        "half": "SyntaxError",
        "open": "world-writable",
        "unfinished": "manifest.yaml or __init__.py",
        "consensus": "bundled model",
        "nosy": "leads outside its model folder",
    }
    found = problems(registry)
    assert found.keys() == expected.keys()
    for name, text in expected.items():
        assert text in found[name]


def test_a_world_writable_folder_is_refused(registry, folder, tmp_path):
    drop(folder, "sound", f"open({str(tmp_path / 'ran')!r}, 'w')")
    folder.chmod(0o777)
    assert f"{folder} is world-writable" in problems(registry)["sound"]
    assert not (tmp_path / "ran").exists()


def test_a_name_has_one_owner(registry, folder):
    for name in ("mine", "mine_copy"):
        drop(folder, name, model_code("mine"))
    assert registry.factory("models", "mine")
    found = problems(registry)
    assert found["mine"] is None
    assert "'mine' is already among the models" in found["mine_copy"]


def test_a_model_asked_for_by_name_imports_no_other_and_nothing_here(registry, folder, settings):
    drop_model(folder, "a_hang", at_import="time.sleep(3600)")
    drop_model(folder, "colorsys", at_import="import colorsys; colorsys.rgb_to_hls")
    [model] = chosen_models(["colorsys"], settings, registry).values()
    assert issue("", model, sample_snapshots()[COMPLETE], ALERT_TARGETS).probability.max() == 0.25
    assert registry.drop_ins.owner("models", "a_hang").reading is None
    assert not [it for it in sys.modules if it.startswith("flared_plugin_")]


def test_a_model_folder_runs_no_code_of_its_own_but_may_use_a_plugins_step(
    registry, folder, settings, tmp_path
):
    model = shutil.copytree(EXAMPLES / "logistic", folder / "stepped")
    drop(model, "__init__", f"open({str(tmp_path / 'ran')!r}, 'w')")
    manifest = model / "manifest.yaml"
    manifest.write_text(manifest.read_text().replace("vlt", "last"))
    step = write_plugin("last", "representations", folder)
    step.write_text(step.read_text().replace("np.hstack(", "next(iter(").replace("0]])", "0]]))"))
    snapshot = sample_snapshots()[COMPLETE]
    stepped, plain = (
        issue("", it, snapshot, ALERT_TARGETS)
        for it in chosen_models(
            ["stepped", str(EXAMPLES / "logistic")], settings, registry
        ).values()
    )
    assert stepped.probability.tolist() == plain.probability.tolist()
    assert not (tmp_path / "ran").exists()


def test_a_step_that_crashes_in_training_is_an_error(registry, folder):
    step = write_plugin("clip", "preprocessors", folder)
    step.write_text(
        step.read_text().replace("return {", "__import__('os').abort()\n        return {")
    )
    with pytest.raises(ModelError, match="clip failed: was killed by signal 6"):
        registry.factory("preprocessors", "clip")().fit(*sample_windows())


def test_a_source_fills_the_store_from_its_worker(registry, folder, settings, state, clock):
    write_plugin("mine", "sources", folder)
    (folder / "mine.csv").write_text(f"time,satellite,long\n{clock.now - 60},18,2e-6\n")
    [poller] = pollers(settings, registry, state, ["mine"])
    assert poller.poll()
    assert poller.table is FLUX
    assert poller.health.newest == clock.now - 60
    assert state.observations.current(FLUX, 0)["long"].tolist() == [2e-6]


def test_the_example_sink_checks_its_options_and_delivers(registry, folder, tmp_path):
    shutil.copy(EXAMPLES / "jsonl.py", folder)
    factory, log = registry.factory("sinks", "jsonl"), tmp_path / "alerts.jsonl"
    with pytest.raises((ConfigError, DeliveryError), match="give the full path"):
        factory({}).send(sample_alert())
    factory({"path": str(log)}).send(sample_alert())
    assert json.loads(log.read_text()) == sample_alert().as_json()


@pytest.mark.parametrize(
    ("send", "kind", "text"),
    [
        ("raise flared.RefusedError('too long')", RefusedError, "^too long"),
        ("raise OSError('http://user:secret@host')", DeliveryError, "^the sink raised OSError$"),
        ("os._exit(1)", DeliveryError, "^exited with status 1$"),
        ("(", DeliveryError, "SyntaxError"),
    ],
)
def test_a_sinks_fault_is_a_failed_delivery(registry, folder, send, kind, text):
    drop(folder, "mine", SINK.format(send=send))
    with pytest.raises(DeliveryError, match=text) as caught:
        registry.factory("sinks", "mine")({}).send(sample_alert())
    assert type(caught.value) is kind
