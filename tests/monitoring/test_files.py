import re
import subprocess
from itertools import combinations

import pytest

from monitoring.dashboards import FOLDER, rendered
from tests.monitoring.stack import MONITORING, board, read
from tests.support import ROOT
from tests.support.programs import program


def alert_names(name):
    groups = read(f"prometheus/rules/{name}.yml")["groups"]
    return {it["alert"] for group in groups for it in group["rules"] if "alert" in it}


def test_the_committed_dashboards_are_current():
    committed = {it: it.read_text() for it in FOLDER.iterdir()}
    assert committed == rendered(), "run python -m monitoring.dashboards"


@pytest.mark.parametrize("name", ["forecasts", "skill", "health"])
def test_panels_tile_the_grid(name):
    places = [it["gridPos"] for it in board(name)["panels"]]
    assert max(it["x"] + it["w"] for it in places) == 24
    assert sum(it["w"] * it["h"] for it in places) == 24 * max(it["y"] + it["h"] for it in places)
    assert not any((a["x"], a["y"]) == (b["x"], b["y"]) for a, b in combinations(places, 2))


@pytest.mark.parametrize("name", ["flares", "health"])
def test_every_rule_fires_in_a_unit_test_and_those_pass(name):
    tests = f"prometheus/tests/{name}.yml"
    checks = [it for test in read(tests)["tests"] for it in test["alert_rule_test"]]
    assert {it["alertname"] for it in checks if "exp_alerts" in it} == alert_names(name)
    subprocess.run([program("promtool"), "test", "rules", MONITORING / tests], check=True)


def test_the_runbook_has_every_health_alert_and_no_other():
    runbook = (ROOT / "docs" / "operations.md").read_text().partition("## Runbook")[2]
    assert set(re.findall(r"`(Flared[A-Z]\w+)`", runbook)) == alert_names("health")


def test_the_stack_listens_only_on_loopback_and_has_no_password_of_its_own():
    services = read("compose.yaml")["services"]
    for service in services.values():
        assert service["network_mode"] == "host"
        mounted = [it.split(":")[0] for it in service["volumes"] if it.startswith("./")]
        assert all((MONITORING / it).is_dir() for it in mounted)
    assert "--web.listen-address=127.0.0.1:9090" in services["prometheus"]["command"]
    assert {"--web.listen-address=127.0.0.1:9093", "--cluster.listen-address="} < set(
        services["alertmanager"]["command"]
    )
    grafana = services["grafana"]["environment"]
    assert grafana["GF_SERVER_HTTP_ADDR"] == "127.0.0.1"
    assert re.fullmatch(r"\$\{\w+:\?.+\}", grafana["GF_SECURITY_ADMIN_PASSWORD"])
