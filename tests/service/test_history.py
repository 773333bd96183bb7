import pytest
from requests.utils import parse_header_links

from flared.domain.times import DAY, HOUR, MINUTE, format_time
from flared.service.api import create_app
from flared.service.history import MAX_FORECASTS
from flared.service.schedule import Schedule
from tests.support import NOON
from tests.support.forecasts import announce, disk, issue, region

HISTORY, ALERTS = "/api/v1/forecast/history", "/api/v1/alerts"


@pytest.fixture
def client(make_station):
    return create_app(make_station(), Schedule()).test_client()


def pages(client, path, query):
    while query:
        reply = client.get(path + query)
        yield reply.json
        query = next((it["url"] for it in parse_header_links(reply.headers.get("Link", ""))), None)


def test_history_is_the_official_models_last_day_in_the_rows_of_the_forecast(client, state):
    for age in (DAY + 1, DAY, HOUR, 0):
        issue(state, disk(), at=NOON - age)
        issue(state, disk(0.1), model="shadow", at=NOON - age)
    rows = client.get(HISTORY).json
    assert [it["issued_at"] for it in rows[::8]] == [
        format_time(NOON - it) for it in (DAY, HOUR, 0)
    ]
    assert rows[-8:] == client.get("/api/v1/forecast?model=consensus").json
    assert {it["model"] for it in client.get(f"{HISTORY}?model=shadow").json} == {"shadow"}


def test_pages_keep_the_filters_and_give_each_forecast_once(client, state):
    times = [NOON - 12 * MINUTE * it for it in range(2 * MAX_FORECASTS + 1)][::-1]
    with state.database.writing():
        for time in times[:-1]:
            issue(state, at=time - 1, model="shadow")
            issue(state, disk(), region(7, "14419"), at=time)
        issue(state, at=times[-1])
    found = list(
        pages(client, HISTORY, "?from=2026-04-01&noaa=14419&class=C1&class=X1&window=0h-1d")
    )
    assert list(map(len, found)) == [2 * MAX_FORECASTS, 2 * MAX_FORECASTS, 0]
    assert [it["issued_at"] for it in (found[0] + found[1])[::2]] == list(
        map(format_time, times[:-1])
    )


def test_alerts_page_backwards_whatever_arrives_meanwhile(client, state):
    for name in ("a", "b&c=<d>", "e", "f", "g"):
        announce(state, name)
    found = []
    for page in pages(client, ALERTS, "?limit=2"):
        found.append([it["id"] for it in page])
        announce(state, f"new-{len(found)}")
    assert found == [["g", "f"], ["e", "b&c=<d>"], ["a"]]
    assert client.get(f"{ALERTS}?open=true").json == []


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        (f"{HISTORY}?from=yesterday", "write a time as"),
        (f"{HISTORY}?from=2026-05-01", "from is after to"),
        (f"{HISTORY}?from=2020-01-01", "at most 366 days"),
        (f"{HISTORY}?form=2026-04-01", "did you mean from?"),
        (f"{HISTORY}?model=a&model=b", "give model only once"),
        (f"{HISTORY}?class=Z", "such as C1"),
        (f"{ALERTS}?limit=0", "greater than or equal to 1"),
        (f"{ALERTS}?limit=1001", "less than or equal to 1000"),
        (f"{ALERTS}?before=nothing", "no alert has that id"),
        (f"{ALERTS}?open=true&limit=5", "drop limit"),
        (f"{ALERTS}?opne=true", "did you mean open?"),
    ],
)
def test_a_wrong_query_is_refused_with_advice(client, query, advice):
    reply = client.get(query)
    assert reply.status_code == 400
    assert advice in reply.json["error"]


def test_simulated_history_is_marked(make_station, state):
    issue(state, disk())
    client = create_app(make_station(simulated=True), Schedule()).test_client()
    assert {it["simulated"] for it in client.get(HISTORY).json} == {True}
