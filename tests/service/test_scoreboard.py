from xml.etree.ElementTree import fromstring, parse

import pytest

from flared.domain.targets import Targets
from flared.domain.times import DAY
from flared.service.api import create_app
from flared.service.schedule import Schedule
from tests.support import NOON
from tests.support.forecasts import disk, issue, region

JSON, XML = "/api/v1/scoreboard.json", "/api/v1/scoreboard.xml"


@pytest.fixture
def client(make_station, state):
    issue(state, disk(), region(13460, "14419 14422", 0.4, -7.6, -33.2), region(13467, chance=1e-5))
    return create_app(make_station(), Schedule()).test_client()


def test_json_has_every_window_and_the_scoreboards_classes(client):
    submission = client.get(JSON).json["forecast_submission"]
    assert submission["model"] == {"short_name": "flared_consensus"}
    assert (submission["issue_time"], submission["mode"]) == ("2026-04-20T12:00Z", "forecast")
    assert submission["full_disk_forecasts"][1] == {
        "prediction_window": {"start_time": "2026-04-21T12:00Z", "end_time": "2026-04-22T12:00Z"},
        "flare_probabilities": [
            {"class": "C", "probability": 0.72},
            {"class": "M", "probability": 0.36},
            {"class": "X", "probability": 0.09},
        ],
    }
    ids = [[tuple(id.values()) for id in it["region_ids"]] for it in submission["region_forecasts"]]
    assert ids == 2 * [
        [("NOAA", "14419"), ("NOAA", "14422"), ("HARP", "13460")],
        [("HARP", "13467")],
    ]


def test_xml_has_one_window_and_the_numbered_regions(client):
    forecast = fromstring(client.get(f"{XML}?window=24h-48h").data).find("forecast")
    assert forecast.findtext("predictionwindow/starttime") == "2026-04-21T12:00:00Z"
    whole, numbered = forecast.findall("group")
    assert float(whole.findtext("entry/fluxbin[@name='M']/../probability/value")) == 0.36
    assert [it.text for it in numbered.find("sourceregion")] == ["4419", "4422", "S08E33"]


def test_xml_has_the_elements_of_real_submissions(client, real_data):
    def paths(element, above=""):
        path = f"{above}/{element.tag.replace('endttime', 'endtime')}{sorted(element.attrib)}"
        return {path}.union(*(paths(it, path) for it in element))

    real = [paths(parse(it).getroot()) for it in (real_data / "wire" / "ccmc").glob("*.xml")]
    assert paths(fromstring(client.get(XML).data)) == set().union(*real)


def test_a_past_forecast_is_the_one_that_was_current_then(client, state):
    issue(state, disk(), at=NOON - DAY)
    found = client.get(f"{JSON}?at=2026-04-19T12:10Z").json["forecast_submission"]
    assert found["issue_time"] == "2026-04-19T12:00Z"


@pytest.mark.parametrize(
    ("query", "status", "advice"),
    [
        ("at=2026-04-20T13:00Z", 404, "no forecast for that time"),
        ("model=concensus", 404, "did you mean consensus?"),
        ("model=narrow", 404, "C1, M1 or X1"),
        ("model=silent", 404, "gave no probability"),
        ("window=0h-6h", 400, "choose from 0h-24h, 24h-48h"),
        ("at=noon", 400, "write a time as"),
    ],
)
def test_what_cannot_be_exported_is_refused_with_advice(client, state, query, status, advice):
    issue(state, disk(), model="narrow", targets=Targets.of(["M5"], ["0h-24h"]))
    issue(state, model="silent")
    reply = client.get(f"{XML}?{query}")
    assert reply.status_code == status
    assert advice in reply.json["error"]


def test_a_simulated_forecast_cannot_pass_for_a_submission(make_station, state):
    issue(state, disk(), model="<a>\x00")
    client = create_app(make_station(simulated=True), Schedule()).test_client()
    query = {"model": "<a>\x00"}
    assert client.get(JSON, query_string=query).json["forecast_submission"]["mode"] == "simulated"
    method = fromstring(client.get(XML, query_string=query).data).findtext("forecast/method")
    assert method == "SIMULATED_flared__a__"
