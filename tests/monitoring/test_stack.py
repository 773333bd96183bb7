"""The shipped configuration in a real Prometheus and Alertmanager, watching a real daemon.

Its feeds are a simulated Sun, on which an X flare is rising.
"""

import json
import re
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import requests

from flared.demo.sun import SimulatedSun
from flared.domain.tables import FLARE_REGIONS, FLARES, SHARP, SWPC_FORECASTS, Records
from flared.domain.targets import SWPC_ISSUE_HOUR, SWPC_TARGETS
from flared.domain.times import DAY, HOUR
from flared.store.state import State
from tests.monitoring.stack import MONITORING, ask, board, panel_results, read
from tests.support import scoring
from tests.support.daemon import running_daemon, write_config
from tests.support.programs import program, running_alertmanager, running_prometheus
from tests.support.upstream import FakeUpstream
from tests.support.webhook import Webhook, eventually

pytestmark = pytest.mark.slow

DAYS = 30


def seed(state, sun, now):
    """A month of observations, and of two models' forecasts, scored."""
    first = now - (DAYS + 1) * DAY
    for table in (FLARES, FLARE_REGIONS, SWPC_FORECASTS):
        state.observations.load(Records(table, sun(table, first, now - 6 * HOUR)))
    state.observations.load(Records(SHARP, sun(SHARP, now - 2 * DAY, now - DAY)))
    scoring.cover(state, first, now - 6 * HOUR)
    with state.database.writing():
        for day in range(first // DAY + 1, now // DAY - 1):
            for model, chance in (("consensus", 0.5), ("seminer", 0.4)):
                evening, answers = day * DAY + SWPC_ISSUE_HOUR * HOUR, {scoring.DISK: chance}
                scoring.forecast(state, model, day * DAY, answers)
                scoring.forecast(state, model, evening, answers, SWPC_TARGETS, "daily")
    scoring.scored(state)


def alertmanager_config(path, webhook):
    config = read("alertmanager/alertmanager.yml")
    for receiver in config["receivers"]:
        receiver["webhook_configs"] = [{"url": webhook.url, "send_resolved": False}]
    config["route"]["routes"][0]["group_wait"] = "1s"
    path.write_text(json.dumps(config))
    return path


def prometheus_config(path, daemon, alertmanager):
    config = read("prometheus/prometheus.yml")
    config["global"] = {"scrape_interval": "2s", "evaluation_interval": "2s"}
    config["rule_files"] = [str(MONITORING / "prometheus" / it) for it in config["rule_files"]]
    text = json.dumps(config)
    for port, url in ((9470, daemon), (9093, alertmanager)):
        text = text.replace(f'"127.0.0.1:{port}"', json.dumps(url.removeprefix("http://")))
    path.write_text(text)
    return path


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    program("prometheus")
    folder, now = tmp_path_factory.mktemp("stack"), int(time.time())
    sun = SimulatedSun(now)
    with ExitStack() as running:
        start = running.enter_context
        webhook, upstream = start(Webhook()), start(FakeUpstream(sun))
        config = alertmanager_config(folder / "alertmanager.yml", webhook)
        alertmanager = start(running_alertmanager(config, folder / "alertmanager"))
        seed(State(folder / "state"), sun, now)
        # Warnings have only Prometheus's rules, and flares have both ways.
        sink = {"type": "alertmanager", "url": alertmanager, "kinds": ["observed"]}
        alerts = {"sinks": [sink], "thresholds": {"disk": {"M5": 0.01}}}
        daemon = start(running_daemon(write_config(folder, alerts=alerts), env=upstream.env()))
        config = prometheus_config(folder / "prometheus.yml", daemon.url, alertmanager)
        prometheus = start(running_prometheus(config, folder / "prometheus"))
        yield SimpleNamespace(
            webhook=webhook, alertmanager=alertmanager, daemon=daemon, prometheus=prometheus
        )


def test_everything_is_in_order(stack):
    """One test, so that parallel runs start the stack once."""
    check_that_people_are_told_once(stack)
    for name in ("forecasts", "skill", "health"):
        check_that_every_query_has_data(stack, board(name))
    check_that_the_rules_name_real_metrics(stack)


def check_that_people_are_told_once(stack):
    def told(name):
        groups = stack.webhook.matching({"receiver": "forecasters"})
        alerts = (it["labels"] for group in groups for it in group["alerts"])
        return [it for it in alerts if it["alertname"] == name]

    def flares_by_rule():
        query = {"filter": ['alertname="SolarFlareObserved"', 'subject=""']}
        return requests.get(f"{stack.alertmanager}/api/v2/alerts", query, timeout=60).json()

    stack.daemon.wait_for(lambda: told("SolarFlareForecast"), "a warning by way of Prometheus")
    muted = eventually(flares_by_rule)
    assert {it["status"]["state"] for it in muted} == {"suppressed"}
    flares = told("SolarFlareObserved")
    assert len({(it["subject"], it["class"]) for it in flares}) == len(flares)
    assert {it["class"] for it in flares} & {"M5", "X1"}
    assert "C1" not in {it["class"] for it in told("SolarFlareForecast")}


def check_that_every_query_has_data(stack, dashboard):
    def have_data():
        now = time.time()
        results.update(panel_results(stack.prometheus, dashboard, now - 60, now, step=4))
        return all(results.values()) or time.sleep(1)

    results = {}
    try:
        eventually(have_data)
    except AssertionError:
        pytest.fail(f"no data: {[key for key, series in results.items() if not series]}")
    for (title, legend), series in results.items():
        labels = {name for it in series for name in it["metric"]} | {"origin"}
        assert set(re.findall(r"\{\{(\w+)\}\}", legend)) <= labels, title


def check_that_the_rules_name_real_metrics(stack):
    declared = set(re.findall(r"^# TYPE (\w+)", stack.daemon.get("/metrics").text, re.MULTILINE))
    rules = [it for group in ask(stack.prometheus, "rules")["groups"] for it in group["rules"]]
    used = {name for it in rules for name in re.findall(r"\b(?:flared|process)_\w+", it["query"])}
    assert used - declared == set()
    assert [it for it in rules if it["health"] == "err"] == []
