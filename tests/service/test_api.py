import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from flared.domain.forecasts import Forecasts
from flared.domain.tables import FLUX, SWPC_FORECASTS, Records
from flared.domain.targets import Targets
from flared.domain.times import DAY, HOUR, MINUTE
from flared.service.api import create_app
from flared.service.metrics.forecasts import MAX_REGIONS
from flared.service.schedule import STALL_SECONDS, Job, Schedule
from tests.support import NOON, FakeClock
from tests.support.daemon import samples

TARGETS = Targets.of(["C1", "X1"], ["0h-24h", "24h-48h"])
REGIONS = [(13471, "14420"), (13460, "14419 14422"), (0, "14421"), (13467, "")]


def issue(state, model="consensus", regions=REGIONS, basis="history"):
    """The disk has 0.9, and each region a hundredth more than the one before it."""
    now = int(state.clock())
    harps, numbers = zip((0, ""), *regions, strict=True)
    scopes = ["disk", *["region"] * len(regions)]
    described = pd.DataFrame({"issued_at": now, "scope": scopes, "harp": harps, "noaa": numbers})
    described = described.assign(
        nrt=1, latitude=0.0, longitude=0.0, basis=basis, drivers=[()] * len(scopes)
    )
    chances = np.array([0.9, *(np.arange(1, len(scopes)) / 100)])
    probability = chances[:, None, None] * np.ones(TARGETS.shape)
    state.forecasts.save(now, Forecasts(model, "1", TARGETS, described, probability))


@pytest.fixture
def client(make_station):
    return create_app(make_station(), Schedule()).test_client()


def series(client, name, **labels):
    return samples(client.get("/metrics").text, name, **labels)


def test_the_official_model_comes_first_and_a_removed_one_not_at_all(make_station, state):
    client = create_app(make_station(forecast={"official": "tsf-ts"}), Schedule()).test_client()
    for model in ("removed", "consensus", "tsf-ts"):
        issue(state, model)
    rows = client.get("/api/v1/forecast").json
    assert [it["model"] for it in rows] == ["tsf-ts"] * 20 + ["consensus"] * 20


def test_rows_have_the_documented_keys(client, state):
    issue(state)
    rows = client.get("/api/v1/forecast").json
    assert rows[0] == {
        "issued_at": "2026-04-20T12:00:00Z",
        "model": "consensus",
        "scope": "disk",
        "harp": None,
        "noaa": None,
        "class": "C1",
        "start": "2026-04-20T12:00:00Z",
        "end": "2026-04-21T12:00:00Z",
        "probability": 0.9,
        "basis": "history",
        "drivers": None,
    }


@pytest.mark.parametrize(
    ("query", "probabilities"),
    [
        ("scope=disk", [0.9] * 4),
        ("noaa=14422&class=x", [0.02] * 2),
        ("harp=13467&harp=13471&class=C1&window=1d-2d", [0.01, 0.04]),
        ("noaa=1442", []),
        ("class=M1", []),
        ("model=other", []),
    ],
)
def test_filters_narrow_the_rows(client, state, query, probabilities):
    issue(state)
    rows = client.get(f"/api/v1/forecast?{query}").json
    assert [it["probability"] for it in rows] == probabilities


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("modle=consensus", "did you mean model?"),
        ("self=1", "unknown key"),
        ("class=Z9", "such as C1"),
        ("scope=limb", "'disk' or 'region'"),
        ("harp=many", "valid integer"),
        ("window=tomorrow", "such as 0h-24h"),
        pytest.param(f"window=0h-{'9' * 400}h", "window", id="endless"),
    ],
)
def test_a_wrong_filter_is_refused_with_advice(client, query, advice):
    reply = client.get(f"/api/v1/forecast?{query}")
    assert reply.status_code == 400
    assert advice in reply.json["error"]


def test_other_paths_and_methods_are_refused_in_json(client):
    assert client.get("/nothing").status_code == 404
    reply = client.post("/api/v1/forecast")
    assert (reply.status_code, list(reply.json)) == (405, ["error"])
    assert "GET" in reply.headers["Allow"]


@pytest.mark.parametrize("jump", [25 * MINUTE + 1, -1])
def test_a_forecast_that_is_not_current_disappears_everywhere(client, state, clock, jump):
    assert client.get("/readyz").status_code == 503
    issue(state)
    assert client.get("/readyz").status_code == 200
    assert len(series(client, "flared_disk_probability")) == 4
    clock.now += jump
    assert client.get("/readyz").status_code == 503
    assert client.get("/api/v1/forecast").json == []
    assert series(client, "flared_disk_probability") == []
    assert client.get("/healthz").status_code == 200


def test_a_shadow_alone_does_not_make_it_ready(client, state):
    issue(state, "shadow")
    assert client.get("/readyz").json == {"ok": False, "error": "consensus has no current forecast"}


def test_a_departed_region_loses_its_series(client, state, clock):
    def regions():
        found = series(client, "flared_region_probability", window="0h-24h", **{"class": "X1"})
        return {(it.labels["harp"], it.labels["noaa"]): it.value for it in found}

    issue(state)
    assert regions() == {
        ("13471", "14420"): 0.01,
        ("13460", "14419 14422"): 0.02,
        ("", "14421"): 0.03,
        ("13467", ""): 0.04,
    }
    clock.now += 12 * MINUTE
    issue(state, regions=REGIONS[:1])
    assert regions() == {("13471", "14420"): 0.01}


def test_only_the_likeliest_of_too_many_regions_get_series(client, state):
    issue(state, regions=[(harp, "") for harp in range(1, 81)])
    harps = {int(it.labels["harp"]) for it in series(client, "flared_region_probability")}
    assert harps == set(range(81 - MAX_REGIONS, 81))


def test_flux_is_the_newest_measurement_and_never_a_stale_one(client, state, clock):
    times = [NOON - 6 * MINUTE, NOON - 5 * MINUTE, NOON - 4 * MINUTE]
    rows = pd.DataFrame({"time": times, "satellite": 18, "long": [1e-6, 2e-6, np.nan]})
    state.observations.receive(Records(FLUX, rows))
    [flux] = series(client, "flared_xray_flux_watts_per_square_meter")
    assert (flux.labels, flux.value) == ({"band": "long"}, 2e-6)
    clock.now += 11 * MINUTE
    assert series(client, "flared_xray_flux_watts_per_square_meter") == []


def test_swpcs_newest_word_on_each_coming_day_is_shown(client, state, clock):
    def m_class():
        found = series(client, "flared_swpc_probability")
        assert {it.labels["class"] for it in found} <= {"M1"}
        return {int(it.labels["days_ahead"]): it.value for it in found}

    def receive(time, chances):
        rows = pd.DataFrame({"time": time, "lead_day": [1, 2, 3], "p_m": chances})
        state.observations.receive(Records(SWPC_FORECASTS, rows))

    receive(NOON - 14 * HOUR, [0.1, 0.2, 0.3])
    assert m_class() == {0: 0.1, 1: 0.2, 2: 0.3}
    clock.now = NOON + 11 * HOUR
    receive(NOON + 10 * HOUR, [0.4, 0.5, 0.6])
    assert m_class() == {0: 0.1, 1: 0.4, 2: 0.5, 3: 0.6}
    clock.now += 4 * DAY
    assert m_class() == {}


def test_a_feed_without_records_has_no_timestamp(client):
    assert series(client, "flared_source_newest_timestamp_seconds") == []
    assert {it.value for it in series(client, "flared_source_stale")} == {1}
    assert {it.value for it in series(client, "flared_source_up")} == {0}


def test_a_stuck_job_fails_the_health_check(make_station):
    monotonic = FakeClock(0)
    schedule = Schedule(monotonic)
    schedule.add(Job("forecast", 60, lambda: None))
    client = create_app(make_station(), schedule).test_client()
    assert client.get("/healthz").json == {"ok": True}
    monotonic.now += 2 * STALL_SECONDS
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json["error"]) == (503, "stuck: forecast")


def test_an_unreadable_store_costs_only_its_own_metrics(client, state):
    with state.database.writing() as connection:
        connection.execute("DROP TABLE forecasts")
    failing = [it.labels for it in series(client, "flared_collector_up") if not it.value]
    assert failing == [{"topic": "forecasts"}]
    assert series(client, "flared_model_up", model="consensus")
    reply = client.get("/api/v1/forecast")
    assert reply.status_code == 503
    assert str(state.folder) not in reply.text


@pytest.mark.parametrize("simulated", [True, False])
def test_simulated_answers_are_marked_and_real_ones_are_not(make_station, state, simulated):
    client = create_app(make_station(simulated=simulated), Schedule()).test_client()
    issue(state)
    for path in ("/metrics", "/api/v1/forecast", "/healthz", "/readyz", "/nothing"):
        assert ("Flared-Simulated" in client.get(path).headers) is simulated
    bodies = [*client.get("/api/v1/forecast").json, client.get("/healthz").json]
    assert {it.get("simulated", False) for it in bodies} == {simulated}
    assert [it.value for it in series(client, "flared_simulated")] == [simulated]


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs Prometheus's promtool")
def test_promtool_accepts_the_metrics(client, state):
    issue(state, basis='a "plugin\'s"\nword')
    checked = subprocess.run(
        ["promtool", "check", "metrics"], input=client.get("/metrics").data, capture_output=True
    )
    assert checked.returncode == 0, checked.stderr


def test_a_plugins_basis_stays_one_label(client, state):
    issue(state, basis=(basis := 'x"} 1\nforged{a="'))
    assert [it.labels["basis"] for it in series(client, "flared_forecast_basis_info")] == [basis]
    assert series(client, "forged") == []
