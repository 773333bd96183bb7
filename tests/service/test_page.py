"""The status page in a real Chromium."""

import threading
from contextlib import ExitStack
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from flared.domain.tables import FLUX, SWPC_FORECASTS, Records
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.service.api import create_app
from flared.service.page.disk import MAX_LABELS, axis_tilt
from flared.service.schedule import Schedule
from tests.support import NOON, records, scoring
from tests.support.forecasts import announce, disk, issue, region
from tests.support.programs import program

HOSTILE = (
    '<img src=x onerror="document.title=1"></svg><script>document.title=1</script>' + "W" * 200
)
LOOPBACK_ONLY = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=LOOPBACK_ONLY.split())


@pytest.fixture
def visit(browser, make_station):
    """Opens the page. Afterwards, it has asked no other host and logged no error."""
    with ExitStack() as stack:

        def open_page(station=None, width=1280, **options):
            app = create_app(station or make_station(), Schedule())
            server = make_server("127.0.0.1", 0, app, threaded=True)
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.server_close)
            stack.callback(server.shutdown)
            page = browser.new_page(viewport={"width": width, "height": 800}, **options)
            stack.callback(page.close)
            url = f"http://127.0.0.1:{server.port}/"
            page.on("request", lambda it: it.url.startswith(url) or faults.append(it.url))
            page.on("console", lambda it: "Failed to load" in it.text or faults.append(it.text))
            page.on("response", lambda it: it.ok or faults.append(it.url))
            page.on("pageerror", faults.append)
            page.clock.install()
            page.goto(url)
            return page

        faults = []
        yield open_page
    assert faults == []


def receive_flux(state, minutes_ago, flux=2e-6):
    rows = pd.DataFrame({"time": NOON - MINUTE * np.asarray(minutes_ago), "long": flux})
    state.observations.receive(Records(FLUX, rows.assign(satellite=18)))


def busy_sun(state, words="Raised by its field"):
    numbered = [
        region(it, f"{14400 + it}", it / 25, 12 * (-1) ** it, 9 * it - 95, drivers=(words,))
        for it in range(1, 21)
    ]
    specks = [region(100 + it, chance=0.001) for it in range(20)]
    issue(state, disk(0.999, drivers=(words,), basis=words), *numbered, *specks)
    receive_flux(state, range(4, 3000))
    records.load(state, records.summary(NOON, 14420, mcintosh=words))
    announce(state, "flare", words)


def cells(page, selector):
    rows = page.locator(f"{selector} tbody tr").all()
    return [it.locator("th, td").all_inner_texts() for it in rows]


def test_probabilities_stand_beside_swpcs_for_the_nearest_ut_day(visit, state, clock):
    swpc = pd.DataFrame({"time": NOON - 14 * HOUR, "lead_day": [1, 2, 3], "p_m": [0.1, 0.2, 0.3]})
    state.observations.receive(Records(SWPC_FORECASTS, swpc))
    issue(state, disk(basis="history"), at=NOON - 5 * MINUTE)
    page = visit()
    assert cells(page, "#forecast article:nth-child(2)") == [
        ["next 24 h", "40%", "10%"],
        ["24–48 h", "36%", "20%"],
    ]
    assert cells(page, "#forecast article:nth-child(3)")[0] == ["next 24 h", "20%", "-"]
    assert "at 11:55, 5 min ago, from flare history alone" in page.inner_text("#forecast")
    assert "No magnetic field data" in page.inner_text("#forecast")

    clock.now += 5 * MINUTE
    issue(state, disk())
    page.reload()
    assert [it[2] for it in cells(page, "#forecast article:nth-child(2)")] == ["20%", "30%"]


def test_what_is_stale_does_not_pass_for_current(visit, state, clock):
    busy_sun(state)
    page = visit()
    assert "C2.0 at 11:56" in page.inner_text("#flux")
    clock.now += 3 * HOUR
    page.reload()
    assert "No current forecast" in page.inner_text("#forecast")
    assert "%" not in page.inner_text("main")
    assert "Stale: nothing for 3 h" in page.inner_text("#flux")
    assert cells(page, "#feeds")[0] == ["swpc_flux", "3 h old", "stale"]
    assert page.locator("#disk .region").count() == 0


def test_an_empty_store_explains_itself(visit):
    text = visit().inner_text("main")
    for words in ("No current forecast", "Regions unknown", "No flux", "No alerts", "Nothing has"):
        assert words in text


def test_north_is_up_and_east_is_left_and_the_far_side_is_on_the_limb(visit, state):
    places = {"14401": (30, -45), "14402": (-30, 45), "14403": (0, 110), "14404": (np.nan, np.nan)}
    issue(state, disk(), *(region(0, noaa, 0.4, *place) for noaa, place in places.items()))
    page = visit()
    marks = page.locator("#disk .region").all()
    (east, north), (west, south), limb = (
        [float(it.get_attribute(name)) for name in ("cx", "cy")] for it in marks
    )
    assert max(east, north) < -40 < 40 < min(west, south)
    assert np.hypot(*limb) == pytest.approx(100, abs=0.1)
    assert "AR 14404" in page.inner_text("#regions")


@pytest.mark.parametrize(("date", "tilt"), [("1992-10-13", 5.99), ("2026-03-06", -7.25)])
def test_the_axis_tilts_with_the_season(date, tilt):
    assert axis_tilt(parse_time(date)) == pytest.approx(tilt, abs=0.1)


def test_a_crowded_disk_stays_legible(visit, state):
    busy_sun(state)
    page = visit()
    assert page.locator("#disk .region").count() == 20
    assert "patches left out: 20" in page.inner_text("#regions")
    labels = page.locator("#disk .label")
    assert labels.all_text_contents()[0] == "14420"
    assert 5 < labels.count() <= MAX_LABELS
    for a, b in combinations((it.bounding_box() for it in labels.all()), 2):
        assert abs(a["x"] - b["x"]) > a["width"] or abs(a["y"] - b["y"]) > 0.8 * a["height"]
    assert cells(page, "#regions")[0][1:] == [
        "80%",
        "40%",
        "20%",
        "10%",
        "Raised by its field\nFrom magnetic fields and flare history",
    ]


def test_the_flux_meets_its_class_line_and_a_gap_is_a_gap(visit, state):
    receive_flux(state, [*range(4, 1000), *range(2440, 4320)], flux=1e-5)
    page = visit()
    trace, line = (page.locator(it).bounding_box() for it in (".trace", ".bound.m line"))
    assert trace["y"] + trace["height"] / 2 == pytest.approx(line["y"] + line["height"] / 2, abs=1)
    assert page.get_attribute(".trace", "d").count("M") == 2
    assert page.locator(".gap").bounding_box()["width"] == pytest.approx(line["width"] / 3, abs=2)


@pytest.mark.parametrize(("width", "scheme"), [(320, "light"), (768, "dark"), (1280, "light")])
def test_hostile_words_stay_text_and_nothing_overflows(visit, state, width, scheme):
    busy_sun(state, HOSTILE)
    page = visit(width=width, color_scheme=scheme)
    page.click("summary")
    for section in ("#forecast", "#regions th small", "#regions td.reasons", "#alerts"):
        assert HOSTILE in page.text_content(section)
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == width
    spilling = "all => all.filter(it => it.scrollWidth > it.clientWidth).map(it => it.innerText)"
    assert page.eval_on_selector_all(".card", spilling) == []


@pytest.mark.parametrize("simulated", [True, False])
def test_a_simulated_sun_is_unmistakable(visit, make_station, state, simulated):
    busy_sun(state)
    page = visit(make_station(simulated=simulated))
    page.locator("footer").scroll_into_view_if_needed()
    assert ("SIMULATED" in page.title()) is simulated
    assert ("SIMULATED" in page.text_content("#disk")) is simulated
    if simulated:
        expect(page.get_by_text("Simulated Sun.", exact=True)).to_be_in_viewport()


def test_a_flare_in_progress_heads_the_page(visit, make_station, state):
    receive_flux(state, range(90, 3, -1), [1e-6] * 82 + [3e-6, 1e-5, 3e-5, 8e-5, 2e-4])
    station = make_station()
    station.alerter.on_flux()
    page = visit(station)
    assert page.inner_text("#standing").startswith("X1")
    [standing] = page.request.get(f"{page.url}api/v1/alerts?open=true").json()
    assert standing["summary"] in page.inner_text("#standing")


def test_the_league_table_ranks_the_models(visit, state):
    scoring.cover(state, NOON - 20 * DAY, NOON)
    for day in range(2, 8):
        if flared := day % 2:
            scoring.flare(state, NOON - day * DAY + HOUR)
        for model, sure in (("consensus", 0.7), ("rival", 0.8)):
            answers = {scoring.DISK: sure if flared else 1 - sure}
            scoring.forecast(state, model, NOON - day * DAY, answers)
    scoring.scored(state)
    assert cells(visit(), "#league") == [
        ["1 rival", "+0.84", "+0.20", "6"],
        ["2 consensus", "+0.64", "official", "6"],
    ]


def test_it_refreshes_in_place_and_says_when_it_cannot(visit, state, clock):
    busy_sun(state)
    page = visit()
    page.click("summary")
    clock.now += 2 * MINUTE
    page.clock.fast_forward(31_000)
    expect(page.locator("#forecast")).to_contain_text("2 min ago")
    expect(page.locator("details[open] summary")).to_be_focused()

    for offline in (True, False):
        page.context.set_offline(offline)
        page.clock.fast_forward(31_000)
        expect(page.get_by_role("alert")).to_be_visible(visible=offline)


def test_the_policy_allows_nothing_inline_or_foreign(make_station):
    reply = create_app(make_station(), Schedule()).test_client().get("/")
    directives = reply.headers["Content-Security-Policy"].split("; ")
    assert directives[0] == "default-src 'none'"
    assert {it.split(" ", 1)[1] for it in directives} == {"'none'", "'self'"}
