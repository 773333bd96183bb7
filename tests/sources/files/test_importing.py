import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flared.domain.errors import DataError, StoreError
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, SHARP, SWPC_FORECASTS, TABLES
from flared.domain.times import DAY, MINUTE, format_time
from flared.sources.files.importing import store_files
from flared.sources.files.reading import read_files
from flared.store.folder import daemon_lock
from flared.store.state import State
from tests.support import NOON, FakeClock

YEAR = "start,end,min_flux\n2023-01-01,2024-01-01,1e-6\n"


def flares(*classes):
    rows = (f"2023-{month:02}-15 12:00,{it}\n" for month, it in enumerate(classes, start=1))
    return "peak,class\n" + "".join(rows)


def is_empty(store):
    return not any(map(store.span, TABLES)) and store.coverage().empty


REPORTS = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 3)), min_size=1, max_size=4)


@settings(max_examples=10)
@given(st.lists(REPORTS, min_size=1, max_size=3))
def test_importing_again_changes_nothing_however_the_files_disagree(tmp_path_factory, files):
    folder, clock = tmp_path_factory.mktemp("again"), FakeClock()
    for number, reports in enumerate(files):
        rows = [(format_time(NOON - DAY + minute * MINUTE), size) for minute, size in reports]
        listed = "".join(f"{time},C{size},1400{size}\n" for time, size in rows)
        (folder / f"flares{number}.csv").write_text(f"peak,class,noaa_ar\n{listed}")
        minutes = "".join(f"{time},{size}e-6\n" for time, size in rows)
        (folder / f"flux{number}.csv").write_text(f"time,xrsb\n{minutes}")
    state, read = State(folder / ".state", clock), read_files([folder])
    store_files(read, state)
    clock.now += DAY
    assert {it.stored for it in store_files(read, state).values()} == {0}


def test_one_flare_on_two_scales_is_one_flare(saved, imported):
    published = saved("peak,class,region\n2014-03-29 17:48,X1.0,2017", "swpc.csv")
    science = saved("peak,peak_flux,scale\n2014-03-29 17:49,1.45e-4,true", "ncei.csv")
    imported(published, scale="swpc_scaled")
    store = imported(science)
    assert store.current(FLARES, 0)["flux"].tolist() == [1.45e-4]
    assert store.read(FLARES, 0)["flux"].tolist() == [1.42857e-4, 1.45e-4]
    assert store.current(FLARE_REGIONS, 0)["time"].tolist() == [store.span(FLARES)[0]]


def test_files_that_each_hold_some_keywords_of_a_record_make_one_record(saved, imported):
    first = saved("T_REC,HARPNUM,NOAA_ARS,USFLUX\n2014-01-10,7,11950,4", "sharp.csv")
    second = saved("T_REC,HARPNUM,TOTBSQ\n2014-01-10,7,8", "lorentz.csv")
    rows = imported(first, second).read(SHARP, 0)
    assert rows[["noaa", "USFLUX", "TOTBSQ"]].to_numpy().tolist() == [["11950", 4, 8]]


def test_a_list_of_flares_never_says_by_itself_that_it_is_complete(saved, imported):
    assert imported(saved(flares("C1", "C2", "M1"))).coverage().empty


def test_a_list_of_big_flares_is_refused_with_a_coverage_for_small_ones(saved, imported):
    big = saved(flares("M1", "M2", "X1", "M5", "M1.1"), "flares.csv")
    with pytest.raises(
        DataError, match="complete down to C1, but the weakest of its 5 flares is M1"
    ):
        imported(big, saved(YEAR, "coverage.csv"))
    assert is_empty(imported.state.observations)
    imported(big)
    with pytest.raises(DataError, match="raise min_flux"):
        imported(saved(YEAR, "coverage.csv"))
    assert imported(saved(YEAR.replace("1e-6", "1e-5"))).coverage()["min_flux"].tolist() == [1e-5]


def test_event_reports_cut_down_to_their_big_flares_prove_nothing(saved, imported, tmp_path):
    event = "10  1153  1202  1210  G16  5  XRA  1-8A  M1.3  5.7E-01  3475"
    for day in range(1, 9):
        saved(f"# Edited Events for 2023 Oct {day}\n{event}\n", f"in/{day}.txt")
    with pytest.raises(DataError, match="weakest of its 8 flares is M1"):
        imported(tmp_path / "in")
    saved(f"# Edited Events for 2023 Oct 9\n{event.replace('M1', 'C1')}\n", "in/9.txt")
    [(start, end)] = imported(tmp_path / "in").coverage()[["start", "end"]].to_numpy()
    assert end - start == 9 * DAY


def test_coverage_is_not_stored_without_a_list_that_could_not_be_read(saved, imported, tmp_path):
    saved(YEAR, "in/flare_coverage.csv")
    saved(flares("C1").replace("peak", "when"), "in/flares.csv")
    with pytest.raises(DataError, match=r"flares\.csv: no line names the columns"):
        imported(tmp_path / "in")
    assert imported(tmp_path / "in", skip_bad=True).coverage().empty


@pytest.fixture
def failing(saved, state):
    """Files whose last rows cannot be written, as on a full disk."""
    with state.database.writing() as connection:
        connection.execute("CREATE TRIGGER full AFTER INSERT ON flares BEGIN SELECT json('{'); END")
    minute = saved("time,xrsb\n2023-10-28 14:03,2e-6", "flux.csv")
    return read_files([saved(YEAR, "coverage.csv"), minute, saved(flares("C1"))])


def test_a_failure_while_writing_leaves_nothing(failing, state):
    with pytest.raises(StoreError):
        store_files(failing, state)
    assert is_empty(state.observations)


def test_beside_a_daemon_a_failure_claims_no_coverage_and_a_second_try_finishes(failing, state):
    with daemon_lock(state.folder):
        with pytest.raises(StoreError):
            store_files(failing, state)
        assert state.observations.span(FLUX)
        assert state.observations.coverage().empty
        with state.database.writing() as connection:
            connection.execute("DROP TRIGGER full")
        receipts = store_files(failing, state)
    assert [receipts[it].stored for it in ("flux", "flares", "coverage")] == [0, 1, 1]


KEYWORDS = "T_REC,HARPNUM,NOAA_ARS,USFLUX,AREA\n2014-01-10,7,11950,4,9"


@pytest.mark.parametrize("order", [1, -1])
def test_a_later_file_fills_in_a_record_as_if_it_had_come_with_the_first(saved, imported, order):
    files = [saved(KEYWORDS), saved("T_REC,HARPNUM,USFLUX,TOTBSQ\n2014-01-10,7,4,8", "lorentz.csv")]
    for file in files[::order]:
        assert store_files(read_files([file]), imported.state)["sharp"].stored == 1
    for file in files:
        assert store_files(read_files([file]), imported.state)["sharp"].stored == 0
    rows = imported.state.observations.read(SHARP, 0)
    columns = ["assumed", "noaa", "USFLUX", "AREA", "TOTBSQ"]
    assert rows[columns].to_numpy().tolist() == [[True, "11950", 4, 9, 8]]


def test_of_a_later_file_only_what_contradicts_is_a_revision_and_it_wipes_nothing(saved, imported):
    first, second = saved(KEYWORDS), saved("T_REC,HARPNUM,USFLUX,TOTBSQ\n2014-01-10,7,5,8", "b.csv")
    for file in (first, second, first, second):
        store = imported(file)
    rows = store.read(SHARP, 0)[["assumed", "noaa", "USFLUX", "AREA", "TOTBSQ"]]
    assert rows.to_numpy().tolist() == [[True, "11950", 4, 9, 8], [False, "11950", 5, 9, 8]]


def test_a_record_with_a_real_arrival_is_never_filled_in_afterwards(saved, imported):
    imported(saved("T_REC,HARPNUM,USFLUX,received_at\n2014-01-10,7,4,2014-01-11"))
    rows = imported(saved("T_REC,HARPNUM,TOTBSQ\n2014-01-10,7,8")).read(SHARP, 0)
    assert rows[["USFLUX", "TOTBSQ"]].fillna(0).to_numpy().tolist() == [[4, 0], [4, 8]]


@pytest.mark.parametrize("order", [1, -1])
def test_one_list_gives_a_flare_its_region_and_another_its_end(saved, imported, order):
    numbered = saved("peak,class,region\n2023-10-28 14:03,M1.5,3475")
    timed = saved("date,start,peak,end,class\n2023-10-28,13:50,14:03,16:00,M1.5", "timed.csv")
    for file in [numbered, timed][::order]:
        store = imported(file)
    [(start, end, arrival)] = store.read(FLARES, 0)[["start", "end", "received_at"]].to_numpy()
    assert (end - start, arrival - end) == (130 * MINUTE, 5 * MINUTE)
    assert store.read(FLARE_REGIONS, 0)[["assumed", "noaa"]].to_numpy().tolist() == [[True, 13475]]


def test_event_reports_imported_one_by_one_make_one_period(saved, imported):
    event = "10  1153  1202  1210  G16  5  XRA  1-8A  C1.3  5.7E-01  3475"
    for day in (1, 3, 2):
        store = imported(saved(f"# Edited Events for 2023 Oct {day}\n{event}\n", "events.txt"))
    [(start, end)] = store.coverage()[["start", "end"]].to_numpy()
    assert end - start == 3 * DAY


def test_probabilities_in_32_bits_are_stored_as_they_were_issued(saved, imported):
    table = pd.DataFrame({"issued": ["2013-10-28T22:00"], "lead_day": 1, "p_m": np.float32(0.15)})
    store = imported(saved(table.to_parquet(), "forecasts.parquet"))
    assert store.read(SWPC_FORECASTS, 0)["p_m"].tolist() == [0.15]


def test_a_writer_that_gives_up_on_a_long_import_says_why_and_harms_nothing(
    saved, state, monkeypatch
):
    monkeypatch.setattr("flared.store.database._BUSY_SECONDS", 0.01)
    daemon = State(state.folder, state.clock)
    with state.database.writing():
        store_files(read_files([saved(flares("C1"))]), state)
        with pytest.raises(StoreError, match=r"long `flared import`.* Try again"):
            daemon.observations.seal()
    assert len(daemon.observations.read(FLARES, 0)) == 1
