"""The server's answers against the recordings, and not only against flared's parsers."""

import json

import pytest
import requests

from flared.demo.sun import SimulatedSun
from flared.demo.upstream import Upstream
from tests.support import NOON, FakeClock


@pytest.fixture(scope="module")
def url():
    with Upstream(SimulatedSun(NOON), FakeClock()) as upstream:
        yield upstream.url


def jsoc(url, records, key="T_REC,USFLUXL"):
    query = {"op": "rs_list", "ds": records, "key": key}
    return requests.get(f"{url}/cgi-bin/ajax/jsoc_info", query, timeout=60).json()


@pytest.mark.parametrize(
    ("path", "recording"),
    [
        ("goes/secondary/xrays-6-hour", "xrays-6-hour_2026-07-06"),
        ("goes/primary/xray-flares-7-day", "xray-flares-7-day_2026-07-03"),
        ("goes/primary/xray-flares-latest", "xray-flares-latest_2026-10-30_in-progress"),
        ("solar_regions", "solar_regions_2026-07-03"),
        ("solar_probabilities", "solar_probabilities_2025-10-24"),
    ],
)
def test_fields_have_the_recorded_names_and_types(url, real_data, path, recording):
    recorded = json.loads((real_data / "wire" / "swpc" / f"{recording}.json").read_bytes())
    served = requests.get(f"{url}/json/{path}.json", timeout=60).json()
    for name, value in served[0].items():
        assert type(value) in {type(None), *(type(it[name]) for it in recorded)}, name


def test_files_are_compressed_and_can_be_revalidated(url):
    first = requests.get(f"{url}/json/solar_regions.json", timeout=60)
    again = requests.get(first.url, headers={"If-None-Match": first.headers["ETag"]}, timeout=60)
    assert (first.headers["Content-Encoding"], again.status_code) == ("gzip", 304)
    assert requests.get(f"{url}/json/other.json", timeout=60).status_code == 404


def test_both_forms_of_query_select_the_same_slots(url):
    series = "hmi.sharp_cea_720s_nrt[]"
    day = jsoc(url, f"{series}[2026.04.19_00:00:00_TAI/1d@12m]")
    assert day == jsoc(url, f"{series}[2026.04.19_00:01:00_TAI-2026.04.19_23:47:00_TAI]")
    times, unknown = (set(it["values"]) for it in day["keywords"])
    assert (len(times), unknown) == (120, {"Invalid KeyLink"})


def test_no_match_and_errors_come_as_jsoc_sends_them(url):
    nothing_yet = jsoc(url, "hmi.sharp_cea_720s_nrt[][2026.04.20_11:00:00_TAI/1d@12m]")
    assert nothing_yet == {"count": 0, "runtime": 0, "status": 0}
    assert jsoc(url, "bob")["status"] != 0
