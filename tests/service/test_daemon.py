"""``flared run`` as a real process."""

import signal
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from flared.domain.rows import row_dicts
from flared.domain.times import parse_time
from flared.store.observations import END_OF_TIME
from flared.store.state import State
from tests.support import run_flared
from tests.support.daemon import running_daemon, write_config
from tests.support.upstream import FakeUpstream, april_week, edited, hang, status
from tests.support.webhook import HANG, Webhook

FLUX = "flared_xray_flux_watts_per_square_meter"
NEXT_DAY = {"window": "0h-24h"}


def disk_basis(daemon):
    rows = daemon.rows(model="consensus", scope="disk")
    return rows and rows[0]["basis"]


def test_offline_it_stays_up_on_climatology_and_refuses_a_twin(tmp_path, service_manager):
    config = write_config(tmp_path)
    env = {"NOTIFY_SOCKET": service_manager.address, "WATCHDOG_USEC": "2000000"}
    with running_daemon(config, env=env) as daemon:
        daemon.wait_for(lambda: "WATCHDOG=1" in service_manager.heard(), "a ping")
        assert service_manager.heard()[0] == "READY=1"
        daemon.wait_for_log("flared demo")
        assert disk_basis(daemon) == "climatology"
        assert daemon.get("/healthz").ok
        assert set(daemon.metric("flared_source_up")) == {0}

        twin = run_flared("--config", config, "run")
        assert twin.returncode == 1
        assert twin.stderr.startswith("flared: another flared daemon is already running")

        service_manager.heard()
        daemon.process.send_signal(signal.SIGINT)
        daemon.wait_for(lambda: "STOPPING=1" in service_manager.heard(), "the goodbye")
        assert daemon.process.wait(30) == 0
        assert "Traceback" not in daemon.log


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        refused = run_flared("--config", write_config(tmp_path, http={"listen": address}), "run")
    assert refused.returncode == 1
    assert refused.stderr.startswith(f"flared: http.listen: '{address}': the port is in use")


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs Linux's /proc")
def test_sigterm_ends_a_start_that_is_blocked_on_the_database(tmp_path):
    def catches_sigterm():
        process = Path(f"/proc/{daemon.process.pid}/status").read_text()
        return int(process.partition("SigCgt:")[2].split()[0], 16) >> (signal.SIGTERM - 1) & 1

    config = write_config(tmp_path)
    (tmp_path / "state").mkdir()
    with closing(sqlite3.connect(tmp_path / "state" / "flared.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with running_daemon(config) as daemon:
            daemon.wait_for(catches_sigterm, "the signal handler")
            assert daemon.stop() == 0
            assert daemon.log == ""


@pytest.mark.slow
def test_the_x_flare_of_24_april_is_announced_while_jsoc_and_another_sink_hang(tmp_path, real_data):
    with (
        FakeUpstream(april_week(now_is="2026-04-24T01:11Z")) as upstream,
        Webhook() as webhook,
        Webhook(HANG) as dead,
    ):
        upstream.faults["jsoc_info"] = hang
        upstream.faults["xrays"] = edited(lambda rows: rows[: -2 * 10])
        sinks = [{"type": "webhook", "url": it.url} for it in (dead, webhook)]
        config = write_config(tmp_path, alerts={"sinks": sinks})
        with running_daemon(config, env=upstream.env(poll="2s")) as daemon:
            wanted = {"kind": "observed", "state": "firing", "class": "X1"}
            daemon.wait_for(lambda: daemon.metric(FLUX, band="long"), "the flux before the flare")
            assert not webhook.matching(wanted)
            del upstream.faults["xrays"]
            daemon.wait_for(lambda: webhook.matching(wanted), "the X1 alert")
            assert daemon.metric("flared_alert_active", kind="observed", **{"class": "X1"}) == [1]
            [flux] = daemon.metric(FLUX, band="long")
            assert flux > 1e-4
            daemon.wait_for(lambda: disk_basis(daemon) == "history", "a forecast without SHARP")

            assert dead.attempts
            assert daemon.stop() == 0
        assert "observed X1 firing" in daemon.log
        assert len(webhook.matching(wanted)) == 1


@pytest.mark.slow
def test_the_april_week_is_forecast_as_feeds_return_and_replay_agrees(tmp_path, real_data):
    with FakeUpstream(april_week(now_is="2026-04-22T12:00Z")) as upstream, Webhook() as webhook:
        upstream.faults["jsoc_info"] = status(503)
        config = write_config(tmp_path, alerts={"sinks": [{"type": "webhook", "url": webhook.url}]})
        env = upstream.env() | {"FLARED_SOURCES__JSOC__POLL": "1s"}
        with running_daemon(config, env=env) as daemon:
            daemon.wait_for(lambda: disk_basis(daemon) == "history", "a forecast without SHARP")
            first = daemon.rows(model="consensus")[0]["issued_at"]
            upstream.clear()
            # The next cycle is 12 minutes away.
            daemon.wait_for(lambda: disk_basis(daemon) == "sharp+history", "a forecast with SHARP")

            regions = daemon.rows(model="consensus", scope="region", **NEXT_DAY, **{"class": "M1"})
            likeliest = max(regions, key=lambda row: row["probability"])
            assert likeliest["noaa"] in ("14419 14422", "14420")
            labels = {"model": "consensus", "noaa": likeliest["noaa"], "class": "M1", **NEXT_DAY}
            assert len(daemon.metric("flared_region_probability", **labels)) == 1
            assert daemon.metric("flared_source_newest_timestamp_seconds", source="jsoc_sharp")
            webhook.wait_for({"kind": "forecast", "state": "firing"})
            shadow = daemon.wait_for(lambda: daemon.rows(model="svm-vstat"), "a shadow forecast")
            last = shadow[0]["issued_at"]
            assert set(daemon.metric("flared_model_up")) == {1}
            assert set(daemon.metric("flared_collector_up")) == {1}
            assert daemon.stop() == 0

    issued = pd.DataFrame(row_dicts(State(tmp_path / "state").forecasts.between(0, END_OF_TIME)))
    every = f"{parse_time(last) - parse_time(first)}s"
    output = tmp_path / "replay.csv"
    period = ["--from", first, "--to", last, "--every", every]
    models = ["--model", "consensus", "--model", "svm-vstat"]
    done = run_flared("--config", config, "replay", *period, *models, "--output", output)
    assert done.returncode == 0, done.stderr
    replayed = pd.read_csv(output, dtype={"noaa": "str", "drivers": "str"})
    live = issued[issued["issued_at"].isin([first, last]) & issued["model"].isin(models)]
    assert {"history", "sharp+history"} <= set(live["basis"])
    pd.testing.assert_frame_equal(
        in_order(replayed), in_order(live), check_dtype=False, rtol=0, atol=2e-6
    )


def in_order(rows):
    rows = rows.fillna({"harp": 0, "noaa": "", "drivers": ""})
    key = ["issued_at", "model", "scope", "harp", "noaa", "class", "start"]
    return rows.sort_values(key, ignore_index=True)
