import logging
import sqlite3
import subprocess
import sys
import threading

import pytest

from flared.alerts.sinks.endpoint import Endpoint
from flared.config.loading import load_settings
from flared.domain.errors import ConfigError, StoreError
from flared.domain.times import DAY, HOUR
from flared.plugin.hooks import hookimpl
from flared.plugin.registry import Registry
from flared.plugin.sinks import DeliveryError
from tests.alerts.station import QUIET, X_FLARE, brief, disk
from tests.support import DEAD_URL, NOON, ROOT
from tests.support.webhook import DRIP, HANG, Webhook, eventually

EVERY_LEVEL = disk(0.9, 0.5, 0.3)
SECRET = "s3cr3t-t0ken"


def hook(url, **options):
    return {"type": "webhook", "url": url, **options}


def warn(daemon):
    daemon.cycle(EVERY_LEVEL)
    daemon.alerter.start()
    return daemon


def with_sink(factory):
    class Plugin:
        @hookimpl
        def register_sinks(self, register):
            register("custom", factory)

    registry = Registry.built_in()
    registry.add(Plugin())
    return registry


def test_the_log_and_the_webhook_get_each_message(station, webhook, caplog):
    daemon = station(hook(webhook.url))
    daemon.alerter.start()
    daemon.cycle(EVERY_LEVEL)
    eventually(lambda: [it.delivered for it in daemon.alerter.sink_health()] == [3, 3], 20)
    assert webhook.messages == daemon.messages
    assert all(it["summary"] in caplog.text for it in webhook.messages)


@pytest.mark.parametrize("status", [302, 401, 404, 429, 503])
def test_a_failure_is_retried_in_order_under_the_same_id(station, webhook, status):
    webhook.answer = lambda message: 200 if webhook.attempts else status
    daemon = warn(station(hook(webhook.url)))
    eventually(lambda: daemon.health.pending == 0)
    assert webhook.attempts == daemon.messages[:1] + daemon.messages
    assert (daemon.health.failed, daemon.health.last_error) == (1, None)


def test_a_refused_message_is_set_aside_and_the_rest_go_on(station, webhook, caplog):
    webhook.answer = lambda message: 422 if message["class"] == "M5" else 200
    daemon = warn(station(hook(webhook.url, name="ops")))
    eventually(lambda: daemon.health.pending == 0)
    assert brief(webhook.messages) == ["firing C1", "firing X1"]
    assert daemon.health.set_aside == 1
    assert daemon.state.outbox.set_aside("ops") == [(daemon.messages[1]["id"], "HTTP 422")]
    assert "now set aside" in caplog.text


@pytest.mark.parametrize("fault", [HANG, DRIP])
def test_a_stuck_sink_delays_no_other_and_meets_its_deadline(station, webhook, fault):
    with Webhook(fault) as stuck:
        daemon = warn(station(hook(webhook.url), hook(stuck.url, deadline="1s")))
        webhook.wait_for({}, 3)
        assert "deadline of 1s" in eventually(lambda: daemon.health.last_error)
        assert (daemon.health.pending, daemon.health.oldest_pending) == (3, NOON)
        stuck.answer = 200
        stuck.wait_for({}, 3)


def test_dripping_answers_are_cut_so_that_they_cannot_block_a_sink_for_good(monkeypatch):
    monkeypatch.setattr("flared.alerts.sinks.endpoint._ANSWER_SECONDS", 0.5)
    with Webhook(DRIP) as stuck, pytest.raises(DeliveryError, match="no answer within"):
        Endpoint({"url": stuck.url}).post({})


@pytest.mark.parametrize("scheme", ["http", "json"])
@pytest.mark.slow
def test_a_hanging_sink_does_not_keep_the_process_alive(tmp_path, webhook, scheme):
    webhook.answer = HANG
    sink = hook(webhook.url, deadline="1h")
    if scheme == "json":
        sink |= {"type": "apprise", "url": webhook.url.replace("http", "json") + "?rto=3600"}
    script = f"""
import pathlib
from tests.alerts.station import Station, disk
daemon = Station(pathlib.Path({str(tmp_path)!r}), [{sink!r}])
daemon.cycle(disk(x=1))
daemon.alerter.start()
input()
daemon.alerter.stop()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, cwd=ROOT) as child:
        try:
            eventually(lambda: webhook.attempts)
            child.communicate(b"\n", timeout=60)
        finally:
            child.kill()
    assert child.returncode == 0


def test_a_queue_follows_its_sink_through_an_edit_of_the_list(station, webhook):
    with Webhook() as newcomer:
        station(hook(DEAD_URL), hook(webhook.url)).cycle(disk(c=0.9))
        edited = station(hook(webhook.url, min_class="M5"), hook(newcomer.url))
        edited.cycle(disk(c=0.9, m=0.5))
        edited.alerter.start()
        assert brief(webhook.wait_for({}, 2)) == ["firing C1", "firing M5"]
        assert brief(newcomer.wait_for({}, 2)) == ["firing C1", "firing M5"]


def test_a_new_sink_hears_once_of_what_stands_and_not_of_what_is_over(station, webhook):
    before = station(hook(DEAD_URL))
    before.cycle(EVERY_LEVEL)
    before.cycle(disk(c=0.9, m=0.5), after=3 * DAY)
    for _ in range(2):
        mended = station(hook(webhook.url, min_class="M5"), now=before.clock.now)
        mended.alerter.start()
        eventually(lambda it=mended: it.health.delivered and not it.health.pending)
        mended.alerter.stop()
    assert [(it["state"], it["class"], it["expired"]) for it in webhook.messages] == [
        ("firing", "M5", False)
    ]


def test_a_proxy_is_not_asked_for_a_receiver_on_this_machine(webhook, monkeypatch):
    with Webhook() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        Endpoint({"url": webhook.url}).post({})
    assert (webhook.messages, proxy.attempts) == ([{}], [])


def test_sinks_are_filtered_by_kind_and_level(station, webhook):
    daemon = station(hook(webhook.url, kinds=["observed"], min_class="X1"))
    daemon.poll(QUIET)
    daemon.poll(X_FLARE)
    warn(daemon)
    eventually(lambda: daemon.health.pending == 0)
    assert brief(webhook.messages) == ["firing X1", "updated X1", "resolved X1"]


@pytest.mark.parametrize(
    ("wait", "lifted", "expired"),
    [(HOUR, False, [False]), (2 * DAY, False, [True]), (2 * HOUR, True, [True, False])],
)
def test_a_message_that_was_overtaken_says_so(station, webhook, wait, lifted, expired):
    station(hook(webhook.url)).cycle(disk(x=0.3))
    later = station(hook(webhook.url), now=NOON + wait, hold="1h")
    if lifted:
        later.cycle(disk())
    later.alerter.start()
    messages = webhook.wait_for({}, len(expired))
    assert [it["expired"] for it in messages] == expired
    assert [it["summary"].startswith("[EXPIRED] ") for it in messages] == expired


def test_simulated_alerts_are_marked_and_reach_only_the_log(station, webhook):
    daemon = warn(station(hook(webhook.url), simulated=True))
    assert [it.name for it in daemon.alerter.sink_health()] == ["log"]
    assert all(
        it["simulated"] and it["summary"].startswith("[SIMULATED]") for it in daemon.messages
    )


def fail_writes(daemon, *events):
    """Make the chosen writes fail inside SQLite, as they do on a full disk. Returns the cure."""
    connection = sqlite3.connect(daemon.state.database.path, isolation_level=None)
    for number, event in enumerate(events):
        connection.execute(f"CREATE TRIGGER t{number} BEFORE {event} BEGIN SELECT no_room(); END")

    def cure():
        for number in range(len(events)):
            connection.execute(f"DROP TRIGGER t{number}")
        connection.close()

    return cure


def test_an_alert_and_its_outbox_entry_commit_together(station):
    daemon = station()
    daemon.poll(QUIET)
    cure = fail_writes(daemon, "INSERT ON outbox")
    with pytest.raises(StoreError):
        daemon.poll(X_FLARE[:4])
    assert daemon.messages == daemon.state.alerts.standing() == []
    cure()
    daemon.alerter.on_flux()
    assert (brief(daemon.messages), daemon.health.pending) == (["firing C1"], 1)


def test_delivery_goes_on_without_repeats_while_nothing_can_be_written(station, webhook):
    webhook.answer = lambda message: 200 if webhook.attempts else 500
    daemon = station(hook(webhook.url))
    daemon.cycle(EVERY_LEVEL)
    cure = fail_writes(daemon, "DELETE ON outbox", "INSERT ON sinks")
    daemon.alerter.start()
    webhook.wait_for({}, 3)
    assert daemon.health.pending == 3
    cure()
    eventually(lambda: daemon.alerter.on_flux() or daemon.health.pending == 0)
    assert webhook.messages == daemon.messages


def test_secrets_come_from_the_environment_and_from_credentials(
    station, webhook, tmp_path, monkeypatch
):
    (tmp_path / "token").write_text(f"{SECRET}\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("HOOK", DEAD_URL)
    sink = hook("${HOOK}", headers={"Authorization": "Bearer ${token}"})
    station(sink).cycle(EVERY_LEVEL)
    monkeypatch.setenv("HOOK", webhook.url)
    station(sink).alerter.start()
    webhook.wait_for({}, 3)
    assert webhook.headers[0]["Authorization"] == f"Bearer {SECRET}"


def test_a_shell_finds_the_services_credentials(station, webhook, tmp_path, monkeypatch):
    (tmp_path / "webhook-url").write_text(webhook.url)
    monkeypatch.setattr("flared.config.secrets.SYSTEM_CREDENTIALS", tmp_path)
    warn(station(hook("${webhook-url}")))
    assert brief(webhook.wait_for({}, 3)) == ["firing C1", "firing M5", "firing X1"]


def test_secrets_reach_no_log_error_or_database(station, webhook, caplog):
    class Careless:
        def __init__(self, options):
            self.error = {"known": DeliveryError, "other": OSError}[options["error"]]
            self.token = options["token"]

        def send(self, alert):
            raise self.error(f"cannot use {self.token}")

    caplog.set_level(logging.DEBUG)
    webhook.answer = 500
    urls = [f"{it}/{SECRET}".replace("//", f"//me:{SECRET}@") for it in (webhook.url, DEAD_URL)]
    daemon = station(
        *map(hook, urls),
        *({"type": "apprise", "url": it.replace("http", "json")} for it in urls),
        *({"type": "custom", "token": SECRET, "error": it} for it in ("known", "other")),
        registry=with_sink(Careless),
    )
    warn(daemon)
    eventually(lambda: all(it.last_error for it in daemon.alerter.sink_health()[1:]))
    daemon.alerter.stop()
    stored = b"".join(it.read_bytes() for it in daemon.state.folder.glob("flared.db*"))
    assert SECRET not in f"{caplog.text} {daemon.alerter.sink_health()} {stored}"


def test_a_restored_backup_reminds_no_sink_of_old_warnings(station):
    reminders = []

    class Forgetful:
        def __init__(self, options):
            pass

        def send(self, alert):
            pass

        def remind(self, standing):
            reminders.append([str(it.level) for it in standing])

    station().cycle(EVERY_LEVEL)
    sink = {"type": "custom", "min_class": "M5"}
    restored = station(sink, registry=with_sink(Forgetful), now=NOON + 9 * DAY)
    restored.alerter.start()
    assert eventually(lambda: reminders) == [[]]
    restored.alerter.stop()
    restored.cycle(EVERY_LEVEL)
    restored.alerter.start()
    assert eventually(lambda: reminders[1:]) == [["M5", "X1"]]
    restored.alerter.stop()
    eventually(lambda: not any(it.name.startswith("sink ") for it in threading.enumerate()))


@pytest.mark.parametrize(
    ("sinks", "advice"),
    [
        ([{"type": "webhok"}], "did you mean webhook"),
        ([{"type": "webhook"}], "url: this key is required"),
        ([hook(f"ftp://127.0.0.1/{SECRET}")], "starts with http"),
        ([hook(f"http://127.0.0.1:{SECRET}")], "url: "),
        ([hook(DEAD_URL, heders={"key": SECRET})], "did you mean headers"),
        ([hook(DEAD_URL, headers={"key": f"{SECRET}\nHost: other"})], "on one line"),
        ([hook("${NOWHERE}")], "url: NOWHERE is not set"),
        ([hook(DEAD_URL), hook(DEAD_URL)], "give each its own name"),
        ([{"type": "apprise", "url": f"nonsense://{SECRET}"}], "write one apprise address"),
    ],
)
def test_a_wrong_sink_names_the_key_and_the_remedy(station, sinks, advice):
    with pytest.raises(
        ConfigError, match=rf"(?s)alerts\.sinks\.{len(sinks) - 1}: .*{advice}"
    ) as it:
        station(*sinks)
    assert SECRET not in str(it.value)


@pytest.mark.parametrize(
    ("section", "advice"),
    [
        ("{thresholds: {disk: {M1: 0.3}}}", "use one of the alert levels: C1, M5, X1"),
        ("{thresholds: {disk: {M5: 30}}}", "30: write a probability"),
        (f"{{sinks: ['http://127.0.0.1/{SECRET}']}}", "alerts.sinks.0: give it keys: type"),
    ],
)
def test_wrong_settings(tmp_path, section, advice):
    (tmp_path / "config.yaml").write_text(f"alerts: {section}")
    with pytest.raises(ConfigError, match=advice) as it:
        load_settings(tmp_path / "config.yaml")
    assert SECRET not in str(it.value)
