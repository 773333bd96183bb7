import json
import re

from flared.domain.rows import ROW_SCHEMA
from flared.store.folder import daemon_lock
from flared.store.state import State
from tests.support import run_flared
from tests.support.daemon import write_config
from tests.support.upstream import FakeUpstream, april_week, hang
from tests.support.webhook import Webhook


def test_beside_a_daemon_it_prints_the_bulletin_and_sends_no_alert(tmp_path, real_data):
    state = State(tmp_path / "state")
    with (
        FakeUpstream(april_week(now_is="2026-04-22T12:00Z")) as upstream,
        Webhook() as webhook,
        daemon_lock(state.folder),
    ):
        config = write_config(tmp_path, alerts={"sinks": [{"type": "webhook", "url": webhook.url}]})
        done = run_flared("--config", config, "forecast", "--timeout", "3m", env=upstream.env())
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Flare forecast by consensus")
    assert "Whole disk (basis: sharp+history)" in done.stdout
    assert re.search(r"AR 14420 +N\d\dE\d\d( +[<>]?\d+%){4} +sharp\+history", done.stdout)
    assert re.search(r"jsoc_sharp +\d+ min old +ok", done.stdout)
    assert re.search(r"swpc_regions +\d+ days old, stale", done.stdout)
    assert webhook.attempts == state.alerts.recent() == []


def test_with_hanging_feeds_json_alone_goes_to_stdout_and_the_trouble_to_stderr(tmp_path):
    with FakeUpstream() as upstream:
        upstream.faults[""] = hang
        arguments = ["forecast", "--json", "--timeout", "1s"]
        done = run_flared("--config", write_config(tmp_path), *arguments, env=upstream.env())
    assert done.returncode == 0
    rows = json.loads(done.stdout)
    assert len(rows) == 4 * 3
    assert {tuple(it) for it in rows} == {tuple(ROW_SCHEMA.names)}
    assert {(it["model"], it["basis"]) for it in rows} == {("consensus", "climatology")}
    assert "jsoc_sharp: no data; the fetch failed: not finished within 1s" in done.stderr
    assert "flared demo" in done.stderr
