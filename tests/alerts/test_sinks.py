import email
import email.policy
import time

import pytest
import requests
from aiosmtpd.controller import Controller

from flared.alerts import courier
from flared.alerts.sinks import alertmanager as sink_module
from flared.domain.times import DAY, MINUTE, parse_time
from tests.alerts.station import QUIET, X_FLARE, disk, region
from tests.support import NOON
from tests.support.programs import free_port, running_alertmanager
from tests.support.webhook import eventually

GRACE = 3


@pytest.fixture
def alertmanager(tmp_path, webhook, monkeypatch):
    """The address of a real Alertmanager that notifies ``webhook``."""
    monkeypatch.setattr(courier, "REMIND_SECONDS", 0.3)
    monkeypatch.setattr(sink_module, "GRACE", GRACE)
    monkeypatch.setattr(sink_module, "SHORTEST_LIFE", GRACE)
    (tmp_path / "alertmanager.yml").write_text(f"""
global: {{resolve_timeout: 1s}}
route: {{receiver: hook, group_by: ["..."], group_wait: 0s, group_interval: 1s}}
receivers: [{{name: hook, webhook_configs: [{{url: "{webhook.url}"}}]}}]
""")
    with running_alertmanager(tmp_path / "alertmanager.yml", tmp_path / "alertmanager") as url:
        yield url


@pytest.mark.slow
def test_two_daemons_make_alertmanager_notify_once(station, alertmanager, webhook):
    def notified(status):
        groups = (it["commonLabels"] for it in webhook.matching({"status": status}))
        return sorted((it["alertname"], it["subject"], it["severity"]) for it in groups)

    sink = {"type": "alertmanager", "url": alertmanager, "min_class": "X1"}
    first, second = station(sink, name="first"), station(sink, name="second", now=NOON + 37)
    first.poll(QUIET + X_FLARE[:7])
    second.poll(QUIET + X_FLARE[:8])
    first.cycle(disk(), region(7, x=0.3))
    second.cycle(disk(), region(7, "14419", x=0.31), after=5 * MINUTE)
    for daemon in (first, second):
        daemon.alerter.start()
    eventually(lambda: first.health.delivered == second.health.delivered == 2)

    # One daemon sees both end, while the other keeps them standing past the grace.
    first.poll(X_FLARE[7:])
    first.cycle(disk(), region(7), after=DAY)
    time.sleep(GRACE + 1)
    assert len(requests.get(f"{alertmanager}/api/v2/alerts", timeout=30).json()) == 2

    second.poll(X_FLARE[8:])
    second.cycle(disk(), region(7), after=DAY)
    webhook.wait_for({"status": "resolved"}, 2)
    assert notified("firing") == notified("resolved")
    assert notified("firing") == [
        ("SolarFlareForecast", "harp-7", "critical"),
        ("SolarFlareObserved", "flare-20260420T122900Z", "critical"),
    ]


@pytest.mark.slow
def test_an_alert_outlasts_a_stopped_daemon_and_ends_when_it_is_lifted(
    station, alertmanager, webhook
):
    def active():
        alerts = requests.get(f"{alertmanager}/api/v2/alerts", timeout=30).json()
        return sorted(it["labels"]["class"] for it in alerts)

    daemon = station({"type": "alertmanager", "url": alertmanager})
    daemon.cycle(disk(m=0.5, x=0.3))
    daemon.alerter.start()
    webhook.wait_for({"status": "firing"}, 2)
    daemon.alerter.stop()
    time.sleep(2)
    assert active() == ["M5", "X1"]

    daemon.alerter.start()
    daemon.cycle(disk(m=0.5), after=DAY)
    (ended,) = webhook.wait_for({"status": "resolved"})
    assert (ended["commonLabels"]["class"], active()) == ("X1", ["M5"])


def test_alertmanager_hears_of_a_missed_flare_but_not_of_an_expired_warning(station, webhook):
    sink = {"type": "alertmanager", "url": webhook.url}
    daemon = station(sink)
    daemon.cycle(disk(x=0.3))
    daemon.poll(QUIET)
    daemon.poll(X_FLARE + QUIET * 100)
    began = int(time.time())
    daemon.alerter.start()
    raised, _cancelled, ended = eventually(
        lambda: len(posts := [it for post in webhook.messages for it in post]) > 2 and posts
    )
    assert raised["labels"] == ended["labels"]
    assert raised["annotations"]["summary"].startswith("[LATE] Flare peaked at X2")
    assert began <= parse_time(raised["startsAt"])
    assert began + sink_module.SHORTEST_LIFE <= parse_time(ended["endsAt"])
    assert ended["endsAt"] < raised["endsAt"]


def test_e_mail_arrives_and_a_models_words_stay_text(station):
    letters = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            letters.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Inbox(), "127.0.0.1", free_port(), server_hostname="localhost")
    server.start()
    try:
        url = f"mailto://127.0.0.1:{server.port}?from=flared@example.org&to=duty@example.org"
        daemon = station({"type": "apprise", "url": url})
        daemon.cycle(disk(x=0.3, drivers=("<script>@everyone</script>",)))
        daemon.alerter.start()
        (letter,) = eventually(lambda: letters)
    finally:
        server.stop()
    assert letter["Subject"] == "flared: forecast X1 firing"
    assert "30% chance of X1" in letter.get_content()
    assert letter.get_content_type() == "text/plain"
    assert "＜script＞＠everyone" in letter.get_content()


@pytest.mark.slow
def test_an_e_mail_that_is_refused_for_good_goes_out_abridged_and_in_its_turn(station):
    letters = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
            if "unwelcome" in letter.get_content():
                return "554 Refused"
            letters.append(letter)
            return "250 OK"

    server = Controller(Inbox(), "127.0.0.1", free_port(), server_hostname="localhost")
    url = f"mailto://127.0.0.1:{server.port}?from=flared@example.org&to=duty@example.org"
    daemon = station({"type": "apprise", "url": url, "min_class": "X1"})
    daemon.cycle(disk(x=0.3, drivers=("unwelcome",)), region(harp=1, x=0.3))
    daemon.clock.now += 20 * MINUTE
    daemon.alerter.start()
    eventually(lambda: daemon.health.failed >= 2)
    assert (daemon.health.pending, daemon.health.set_aside) == (2, 0)
    server.start()
    try:
        eventually(lambda: daemon.health.pending == 0)
    finally:
        server.stop()
    assert [it.get_content().split(":")[0] for it in letters] == [
        "X1 forecast alert for disk",
        "X1 warning for HARP 1",
    ]
    assert daemon.health.set_aside == 1


def test_chat_gets_no_live_link_and_one_message_for_a_missed_flare(station, webhook):
    url = webhook.url.replace("http", "json") + "?format=markdown"
    daemon = station({"type": "apprise", "url": url})
    daemon.cycle(disk(x=0.3, drivers=("[click](http://127.0.0.1/)",)))
    daemon.poll(QUIET)
    daemon.poll(X_FLARE + QUIET)
    daemon.alerter.start()
    eventually(lambda: daemon.health.pending == 0)
    warning, flare = webhook.messages
    assert "click" in warning["message"]
    assert "[click](" not in warning["message"]
    assert "LATE" in flare["title"]
