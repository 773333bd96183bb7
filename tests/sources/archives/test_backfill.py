import gzip
import threading

import pandas as pd
import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from flared.config.settings import RetentionSettings
from flared.config.sources import SourceSettings
from flared.domain.tables import (
    FLARE_REGIONS,
    FLARES,
    FLUX,
    REGIONS,
    SHARP,
    SWPC_FORECASTS,
    Coverage,
    Records,
)
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.snapshot.snapshot import Snapshot
from flared.sources.archives.backfill import backfill
from flared.store.retention import prune
from flared.store.state import State
from tests.support import DEAD_URL, NOON
from tests.support.mirror import refusal, serve_definitive, tarball
from tests.support.reports import events_file, flare_line, forecast_file, summary_file, xrs_file
from tests.support.upstream import body, sky_of, status

D = parse_time("2024-05-01")
TODAY = NOON // DAY * DAY


def flare(start, goes_class="M1.0", region="3664"):
    return flare_line(start, start + 10 * MINUTE, start + 20 * MINUTE, goes_class, region)


def put_days(mirror, first, count):
    for day in range(first, first + count * DAY, DAY):
        mirror.put_report("events", day, events_file(day, [flare(day + HOUR)]))


def covered(state):
    return state.observations.coverage()[["start", "end"]].to_numpy().tolist()


def test_history_gets_the_arrivals_that_it_would_have_had(get, mirror, state):
    put_days(mirror, D, 1)
    mirror.put_report("SRS", D, summary_file(D, ["3664 S17W48 350 2400 Fkc 20 81 Beta"]))
    mirror.put_report("RSGA", D, forecast_file(D))
    mirror.put_flux(16, D, xrs_file(D, 16, [1e-6]))
    for name in ("flares", "regions", "forecasts", "flux"):
        assert get(name, D).completed == [D]
    minutes = {FLARES: 85, FLARE_REGIONS: 250, REGIONS: 30, SWPC_FORECASTS: 22 * 60, FLUX: 4}
    for table, minute in minutes.items():
        rows = state.observations.read(table, 0)
        assert set(rows["received_at"]) == {D + minute * MINUTE}
        assert rows["assumed"].all()


def test_only_days_that_were_read_are_covered_and_the_others_are_tried_again(get, mirror, state):
    put_days(mirror, D, 2)
    put_days(mirror, D + 5 * DAY, 2)
    mirror.put_report("events", D + 3 * DAY, b"<html>Down for maintenance</html>")
    mirror.put_report("events", D + 4 * DAY, events_file(D))
    outcome = get("flares", D, D + 6 * DAY)
    assert outcome.missing == [D + 2 * DAY]
    assert outcome.failed == {
        D + 3 * DAY: "20240504events.txt: the report has no date",
        D + 4 * DAY: "20240505events.txt: the report is that of 2024-05-01",
    }
    assert covered(state) == [[D, D + 2 * DAY], [D + 5 * DAY, D + 7 * DAY]]

    put_days(mirror, D, 7)
    mirror.requests.clear()
    assert len(get("flares", D, D + 6 * DAY).known) == 4
    assert len(mirror.requests) == 3
    assert covered(state) == [[D, D + 7 * DAY]]
    assert len(state.observations.read(FLARES, 0)) == 7


def test_a_list_cut_within_a_line_is_never_covered(get, mirror, state):
    whole = events_file(D, [flare(D + HOUR), flare(D + 2 * HOUR)])
    for lost in range(2, 81, 6):
        mirror.put_report("events", D, whole[:-lost])
        assert "cut short" in get("flares", D).failed[D]
    assert covered(state) == []


def test_a_list_with_an_unreadable_flare_gives_the_others_but_no_coverage(get, mirror, state):
    mirror.put_report("events", D, events_file(D, [flare(D + HOUR, "////"), flare(D + 2 * HOUR)]))
    outcome = get("flares", D)
    assert (outcome.added["flares"], list(outcome.failed), covered(state)) == (1, [D], [])


def test_recent_days_stay_open_until_the_archive_has_finished_them(get, mirror, state, clock):
    day = TODAY - 2 * DAY
    put_days(mirror, day, 1)
    outcome = get("flares", day, TODAY + 9 * DAY)
    assert sorted(outcome.recent) == [day, day + DAY, TODAY]
    assert (outcome.added["flares"], outcome.missing, covered(state)) == (1, [], [])

    clock.now += 2 * DAY
    mirror.put_report("events", day, events_file(day, [flare(day + HOUR), flare(day + 5 * HOUR)]))
    assert get("flares", day).added["flares"] == 1
    assert covered(state) == [[day, day + DAY]]


def test_a_flare_that_rises_across_midnight_is_kept(get, mirror, state):
    mirror.put_report("events", D, events_file(D, [flare(D + DAY - 5 * MINUTE)]))
    mirror.put_report("events", D + DAY, events_file(D + DAY))
    get("flares", D, D + DAY)
    assert state.observations.read(FLARES, 0)["peak"].tolist() == [D + DAY + 5 * MINUTE]


def test_what_the_daemon_received_is_not_revised_but_gets_its_region(get, mirror, state):
    peak, store = D + HOUR + 9 * MINUTE, state.observations
    store.receive(Records(FLARES, pd.DataFrame({"time": [peak], "peak": peak, "flux": 1.07e-5})))
    store.receive(Records(REGIONS, pd.DataFrame({"time": [D], "noaa": 13664, "p_m": 0.5})))
    store.receive(Records(FLUX, pd.DataFrame({"time": [D], "satellite": 18, "long": 2e-6})))
    put_days(mirror, D, 1)
    mirror.put_report("SRS", D, summary_file(D, ["3664 S17W48 350 2400 Fkc 20 81 Beta"]))
    mirror.put_flux(16, D, xrs_file(D, 16, [1e-6, 1e-6]))
    for name in ("flares", "regions", "flux"):
        get(name, D)
    assert store.read(FLARES, 0)["flux"].tolist() == [1.07e-5]
    assert store.read(FLARE_REGIONS, 0)[["time", "noaa"]].to_numpy().tolist() == [[peak, 13664]]
    assert store.read(REGIONS, 0)["p_m"].tolist() == [0.5]
    assert store.read(FLUX, 0)["long"].tolist() == [2e-6, 1e-6]


def test_a_complete_list_gets_only_flares_below_its_floor(get, mirror, state):
    state.observations.load_coverage(Coverage(D, D + DAY, 1e-5))
    mirror.put_report("events", D, events_file(D, [flare(D + HOUR), flare(D + 2 * HOUR, "C2.0")]))
    get("flares", D)
    assert state.observations.read(FLARES, 0)["flux"].tolist() == [2e-6]


def test_an_interruption_leaves_a_day_whole_or_absent(get, mirror, state, monkeypatch):
    put_days(mirror, D, 1)

    def interrupt():
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(state.observations, "join_coverage", interrupt)
        with pytest.raises(KeyboardInterrupt):
            get("flares", D)
    assert state.observations.read(FLARES, 0).empty
    assert get("flares", D).added["flares"] == 1


def test_a_second_backfill_waits_for_the_first(mirror, state):
    put_days(mirror, D, 1)
    waiting, sources = threading.Event(), SourceSettings(archives={"mirror": mirror.url})

    def progress(description, total):
        waiting.set()
        return lambda done: None

    second = threading.Thread(target=backfill, args=[state, sources, D, D, ["flares"], progress])
    with FileLock(state.folder / "backfill-flares.lock"):
        second.start()
        waiting.wait()
        state.backfills.mark_complete(FLARES, D)
    second.join()
    assert mirror.requests == []


def test_what_retention_deletes_is_no_longer_complete(get, mirror, state):
    put_days(mirror, D, 1)
    get("flares", D)
    now = pd.DataFrame({"time": [NOON], "satellite": 18, "long": 1e-6})
    state.observations.receive(Records(FLUX, now))
    prune(state, RetentionSettings(observations="30d"))
    assert get("flares", D).added["flares"] == 1


class TestWarehouse:
    def test_a_years_tarball_is_fetched_once_for_the_days_that_ncei_lacks(
        self, get, mirror, state, wire
    ):
        files = {
            "2024_RSGA/20240510RSGA.txt": wire("text/20240510RSGA.txt"),
            "2024_RSGA/20240501RSGA.txt": forecast_file(D),
        }
        mirror.put("pub/warehouse/2024/2024_RSGA.tar.gz", tarball(files))
        outcome = get("forecasts", D, D + 9 * DAY)
        assert (outcome.completed, len(outcome.missing)) == ([D + 9 * DAY, D], 8)
        assert len(mirror.asked("warehouse")) == 1
        assert state.observations.read(SWPC_FORECASTS, D + DAY)["p_x"].tolist() == [0.75] * 3

    def test_a_year_without_a_tarball_is_read_by_the_day(self, get, mirror):
        mirror.put("pub/warehouse/2024/RSGA/20240501RSGA.txt", forecast_file(D))
        assert get("forecasts", D).completed == [D]

    @pytest.mark.parametrize(
        ("content", "reason"),
        [
            (lambda: tarball({"a": b"x" * 9000})[:60], "damaged"),
            (lambda: tarball({"a": bytes(33 * 10**6)}), "over 32 MB"),
        ],
    )
    def test_a_bad_tarball_is_reported_and_fetched_once(self, get, mirror, content, reason):
        mirror.put("pub/warehouse/2024/2024_SRS.tar.gz", content())
        failed = get("regions", D, D + DAY).failed
        assert [reason in it for it in failed.values()] == [True, True]
        assert len(mirror.asked("warehouse")) == 1

    def test_one_that_cannot_be_reached_is_tried_once_and_stops_nothing(self, get, mirror):
        mirror.faults["warehouse"] = lambda request: True
        put_days(mirror, D, 1)
        outcome = get("flares", D, D + 5 * DAY)
        assert (outcome.completed, len(outcome.missing), outcome.notes.total()) == ([D], 5, 5)
        assert len(mirror.asked("warehouse")) == 1


class TestFlux:
    @pytest.mark.parametrize(
        ("name", "minutes"), [("g13_d20140128_v1-0-0", 1438), ("g16_d20220330_v2-1-0", 1362)]
    )
    def test_each_generation_is_found_in_its_own_tree(self, get, mirror, wire, name, minutes):
        day, recording = parse_time(name[5:13]), wire(f"ncei/sci_xrsf-l2-avg1m_{name}.nc")
        mirror.put_flux(int(name[1:3]), day, recording, name[15:])
        assert get("flux", day).added == {"flux": minutes}

    def test_the_newest_version_is_read_and_a_month_listed_once(self, get, mirror, state):
        for day in (D, D + DAY):
            mirror.put_flux(16, day, xrs_file(day, 16, [1e-6] * 1440), "2-9-0")
            mirror.put_flux(16, day, xrs_file(day, 16, [2e-6] * 1440), "2-10-0")
        get("flux", D, D + DAY)
        assert set(state.observations.read(FLUX, 0)["long"]) == {2e-6}
        assert len(mirror.requests) == 3

    def test_another_satellite_fills_a_long_hole(self, get, mirror, state):
        mirror.put_flux(16, D, xrs_file(D, 16, [1e-6] * 1440, [0] * 1000 + [1] * 440))
        mirror.put_flux(18, D, xrs_file(D, 18, [1e-6] * 1440))
        get("flux", D)
        satellites = state.observations.read(FLUX, 0)["satellite"]
        assert satellites.tolist() == [16] * 1000 + [18] * 440

    def test_a_damaged_file_fails_its_day_unless_another_satellite_has_it(self, get, mirror):
        mirror.put_flux(16, D, xrs_file(D, 16, [1e-6] * 1440)[:5000])
        assert "v2-2-0.nc: the netCDF file is damaged" in get("flux", D).failed[D]
        mirror.put_flux(18, D, xrs_file(D, 18, [1e-6] * 1440))
        assert get("flux", D).completed == [D]


class TestSharp:
    def test_the_recorded_patch_comes_a_day_at_a_time(self, get, upstream, state, wire):
        recording = wire("jsoc/rs_list_hmi.sharp_cea_720s_harp3604_all.json.gz")
        upstream.faults["jsoc_info"] = body(gzip.decompress(recording))
        day = parse_time("2014-01-10")
        assert len(get("sharp", day, day + DAY).completed) == 2
        assert "720s[][2014.01.11_00:00:00_TAI-2014.01.11_23:48:00_TAI]" in upstream.asked()[0]
        rows = state.observations.read(SHARP, 0)
        assert set(zip(rows["harp"], rows["nrt"], strict=True)) == {(3604, 0)}
        assert rows["time"].tolist() == list(range(day - 35, day + 2 * DAY - 35, 12 * MINUTE))
        assert set(rows["received_at"] - rows["time"]) == {72 * MINUTE}

    def test_an_imported_record_gains_what_it_lacks_and_keeps_the_rest(
        self, get, upstream, state, wire
    ):
        recording = wire("jsoc/rs_list_hmi.sharp_cea_720s_harp3604_all.json.gz")
        upstream.faults["jsoc_info"] = body(gzip.decompress(recording))
        day = parse_time("2014-01-10")
        own = {"time": [day - 35], "nrt": 0, "harp": 3604, "USFLUX": 1.0, "TOTBSQ": 2.0}
        state.observations.load(Records(SHARP, pd.DataFrame(own)))

        get("sharp", day)

        [first, second] = state.observations.read(SHARP, 0, day + 12 * MINUTE).itertuples()
        assert (first.USFLUX, first.TOTBSQ, first.assumed) == (1, 2, True)
        assert first.noaa == second.noaa != ""
        assert pytest.approx(second.LAT_FWT, abs=1) == first.LAT_FWT

    def test_each_series_has_its_own_record_and_its_own_delay(self, get, upstream, state):
        serve_definitive(upstream)
        day = TODAY - 5 * DAY
        assert get("sharp-nrt", day).completed == [day]
        assert get("sharp", day).recent == [day]
        counts = state.observations.read(SHARP, 0)["nrt"].value_counts()
        assert counts[0] == counts[1] > 0

    def test_an_empty_day_is_complete_only_when_no_backlog_could_explain_it(self, get, upstream):
        serve_definitive(upstream)
        assert get("sharp", TODAY - 200 * DAY).missing
        assert get("sharp", TODAY - 400 * DAY).completed

    @pytest.mark.parametrize("fault", [body(b'{"status": 6, "error": "too large"}'), status(404)])
    def test_an_error_is_not_an_empty_day(self, get, upstream, fault):
        upstream.faults["jsoc_info"] = fault
        assert list(get("sharp", D).failed) == [D]

    def test_a_definitive_patch_shows_a_number_only_from_its_first_summary(
        self, mirror, upstream, state
    ):
        times = range(D - 37, D + 2 * DAY - 37, 12 * MINUTE)
        patch = {"time": times, "nrt": 0, "harp": 7, "noaa": "13663 13664", "USFLUX": 1e22}
        upstream.sky = sky_of({SHARP: pd.DataFrame(patch)})
        serve_definitive(upstream)
        old, new = (f"{it} S17W08 350 0100 Dso 05 08 Beta" for it in (3663, 3664))
        mirror.put_report("SRS", D, summary_file(D, [old]))
        mirror.put_report("SRS", D + DAY, summary_file(D + DAY, [old, new]))
        sources = SourceSettings(jsoc={"url": upstream.url}, archives={"mirror": mirror.url})
        backfill(state, sources, D, D + DAY, ["sharp"])
        issued = pd.Series([D + 12 * HOUR, D + 36 * HOUR]).to_numpy()
        regions = Snapshot(state.observations.history(*issued), issued).regions
        assert regions["noaa"].tolist() == ["13663", "13663 13664"]


class TestPacing:
    def test_a_passing_refusal_is_waited_out_as_asked(self, get, mirror, rests):
        put_days(mirror, D, 1)
        mirror.faults["events"] = refusal(429, {"Retry-After": "90"}, times=1)
        assert get("flares", D).completed == [D]
        assert max(rests) == 90

    def test_a_server_that_asks_for_hours_is_left_alone(self, get, mirror):
        mirror.faults["events"] = refusal(503, {"Retry-After": "7200"})
        assert len(get("flares", D, D + 9 * DAY).untried) == 9
        assert len(mirror.requests) == 1

    def test_a_server_that_is_not_there_is_soon_given_up_on(self, get, rests):
        outcome = get("flares", D, D + 9 * DAY, url=DEAD_URL)
        assert (len(outcome.failed), len(outcome.untried)) == (3, 7)
        assert sum(rests) < 10

    def test_days_that_a_server_cannot_serve_do_not_block_older_ones(self, get, mirror):
        put_days(mirror, D - DAY, 1)
        mirror.faults["2024/05"] = refusal(500)
        outcome = get("flares", D - DAY, D + 5 * DAY)
        assert (len(outcome.failed), outcome.completed) == (6, [D - DAY])

    def test_a_server_that_goes_away_gets_time_to_return(self, get, mirror, rests):
        put_days(mirror, D, 2)
        hang_ups = iter([True] * 3)
        mirror.faults["0501"] = lambda request: next(hang_ups, False)
        assert len(get("flares", D, D + DAY).completed) == 2
        assert rests[-3:] == [2, 15, 60]


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 3), st.sampled_from([1e-6, 1e-5]))))
def test_joined_coverage_covers_the_same_days_in_the_fewest_periods(tmp_path_factory, periods):
    state = State(tmp_path_factory.mktemp("state"))
    for first, days, floor in periods:
        state.observations.load_coverage(Coverage(D + first * DAY, D + (first + days) * DAY, floor))

    def days_covered(rows):
        return [
            it
            for _, row in rows.iterrows()
            for it in range(int(row["start"]), int(row["end"]), DAY)
        ]

    before = state.observations.coverage()
    state.observations.join_coverage()
    after = state.observations.coverage()
    assert after["received_at"].equals(after["start"])
    for floor, rows in before.groupby("min_flux"):
        joined = after[after["min_flux"] == floor]
        assert days_covered(joined) == sorted(set(days_covered(rows)))
        assert not set(joined["start"]) & set(joined["end"])
