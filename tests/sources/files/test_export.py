import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flared.domain.alerts import Alert
from flared.domain.errors import DataError
from flared.domain.forecasts import Forecasts
from flared.domain.rows import row_dicts
from flared.domain.tables import FLUX, SWPC_FORECASTS, TABLES, Coverage, Records
from flared.domain.targets import SWPC_TARGETS, FlareClass
from flared.domain.times import DAY, HOUR, MINUTE
from flared.sources.files import exporting
from flared.sources.files.exporting import export
from flared.sources.files.importing import import_archives, store_files
from flared.sources.files.reading import read_files
from flared.store.state import State
from tests.support import NOON, FakeClock, run_flared
from tests.support import forecasts as made
from tests.support.records import flare, flare_region, load, patch, summary

FORMULA = '=HYPERLINK("http://127.0.0.1/", "x")'


def assert_same_observations(copy, original):
    for table in TABLES:
        pd.testing.assert_frame_equal(
            copy.observations.read(table, 0), original.observations.read(table, 0), check_exact=True
        )
    pd.testing.assert_frame_equal(copy.observations.coverage(), original.observations.coverage())


def copied(state, folder, issued_as="parquet"):
    export(state, folder / "out", issued_as)
    copy = State(folder / "copy", state.clock)
    store_files(read_files([folder / "out"]), copy)
    return copy


@pytest.fixture
def lived(state, clock):
    """A store with imported history, live records, revisions of both, forecasts and alerts."""
    old, store = NOON - 4000 * DAY, state.observations
    load(state, flare(old, 1.43e-6), flare_region(old, 12345), summary(old, 12345, p_m=0.15))
    load(state, patch(7, old, 2, "12345 12346", nrt=0, TOTBSQ=1.5e10, EPSZ=-0.3, quality=2**31))
    store.load_coverage(Coverage(old - DAY, old + DAY, 1.43e-6))
    store.receive(patch(7, NOON - HOUR, nrt=1))
    store.receive(patch(7, NOON - HOUR, nrt=0, USFLUX=1e20))
    store.receive(flare(NOON - 20 * MINUTE, 2e-5, end=None))
    store.receive(flare_region(NOON - 5 * HOUR, 14001))
    minutes = {"time": [NOON - 300, NOON - 240], "satellite": [18, 0], "long": [1.234e-6, 9.99e-6]}
    store.receive(Records(FLUX, pd.DataFrame(minutes)))
    store.receive(
        Records(SWPC_FORECASTS, pd.DataFrame([{"time": NOON - 14 * HOUR, "lead_day": 2}]))
    )
    store.receive_coverage(Coverage(NOON - 7 * DAY, NOON))
    made.issue(state, made.disk(), made.region(7, "14001 14002", drivers=(FORMULA, "'a", "-1")))
    made.issue(state, made.region(0, "14003", basis="none", nrt=0), model="@plugin")
    samples = pd.DataFrame([made.disk()]).drop(columns="chance").assign(issued_at=NOON - 14 * HOUR)
    partly = np.where(np.eye(3), 1 / 3, np.nan)[None]
    state.forecasts.save(
        NOON - 14 * HOUR, Forecasts("a", "007", SWPC_TARGETS, samples, partly), "daily"
    )
    made.announce(state, "first", FORMULA)

    clock.now += HOUR
    store.receive(flare(NOON - 10 * MINUTE, 3e-5, start=NOON - 30 * MINUTE))
    store.receive(flare_region(NOON - 20 * MINUTE, 14001))
    store.receive(patch(7, NOON - HOUR, noaa="14001"))
    load(state, flare(old + MINUTE, 1.5e-6), flare_region(old, 12346))
    evidence = {"flux": 2e-5, "regions": [14001], "note": 'a "b",\nç'}
    words = ("second", "first", "AR 14001", "forecast", "firing", FlareClass.parse("X1"))
    alert = Alert(*words, NOON, "+1, 'quoted'", evidence, test=True, late=True)
    state.alerts.save([], [alert], lambda alert: ["log"])
    return state


@pytest.mark.parametrize("issued_as", ["parquet", "csv"])
def test_export_then_import_loses_nothing(lived, tmp_path, issued_as):
    copy = copied(lived, tmp_path, issued_as)
    assert_same_observations(copy, lived)
    assert copy.alerts.messages() == lived.alerts.messages()
    assert copy.outbox.next("log") is None
    for schedule in ("cycle", "daily"):
        again, first = (list(it.forecasts.between(0, 2**33, schedule)) for it in (copy, lived))
        assert row_dicts(again) == row_dicts(first) != []
        for one, other in zip(again, first, strict=True):
            assert (one.version, one.targets) == (other.version, other.targets)
            pd.testing.assert_frame_equal(one.samples, other.samples, check_like=True)
    for state in (copy, lived):
        receipts = store_files(read_files([tmp_path / "out"]), state)
        assert {it.stored for it in receipts.values()} == {0}


def test_the_layouts_own_tables_have_one_row_for_each_record(lived, tmp_path):
    export(lived, tmp_path / "out")
    flares = pd.read_parquet(tmp_path / "out" / "flares.parquet")
    assert flares[["goes_class", "scale", "noaa_ar"]].to_numpy().tolist() == [
        ["C1.5", "true", 12346],
        ["M3.0", "true", 14001],
    ]
    sharp = pd.read_parquet(tmp_path / "out" / "sharp" / "2026.parquet")
    assert sharp["T_REC"].tolist() == [pd.Timestamp("2026-04-20 11:00:37")] * 2
    assert sharp["series"].tolist() == ["definitive", "nrt"]


def test_no_cell_of_a_csv_file_is_a_formula(lived, tmp_path):
    export(lived, tmp_path / "out", "csv")
    for name in ("alerts.csv", "forecasts/2026-04.csv"):
        with (tmp_path / "out" / name).open(newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert any(it.startswith(f"'{FORMULA}") for it in cells)
        assert not [it for it in cells if it.startswith(("=", "+", "@"))]


def test_imported_alerts_do_not_pass_for_the_most_recent(lived, tmp_path, clock):
    export(lived, tmp_path / "out")
    clock.now += DAY
    other = State(tmp_path / "other", clock)
    made.announce(other, "today")
    store_files(read_files([tmp_path / "out"]), other)
    assert [it["id"] for it in other.alerts.recent()] == ["today", "second", "first"]


REPORTS = st.tuples(
    st.sampled_from(["receive", "load"]),
    st.integers(0, 8),
    st.sampled_from([1e-6, 1.23456e-5]),
    st.booleans(),
    st.sampled_from([14001, 14002]),
)


@settings(max_examples=15)
@given(st.lists(REPORTS, min_size=1, max_size=6))
def test_any_history_of_reports_survives(tmp_path_factory, reports):
    folder, clock = tmp_path_factory.mktemp("reports"), FakeClock()
    state = State(folder / "state", clock)
    for way, minute, flux, has_ended, noaa in reports:
        peak = NOON - DAY + minute * MINUTE
        store = getattr(state.observations, way)
        store(flare(peak, flux, **({} if has_ended else {"end": None})))
        store(flare_region(peak, noaa))
        clock.now += MINUTE
    assert_same_observations(copied(state, folder), state)


def test_the_april_week_survives_the_commands(real_data, tmp_path):
    original = State(tmp_path / "original")
    import_archives([real_data / "april-2026"], original.observations)
    result = run_flared("export", tmp_path / "out", env={"FLARED_STATE_DIR": str(original.folder)})
    assert "sharp/2026.parquet: 9,051 rows" in result.stdout
    run_flared("import", tmp_path / "out", env={"FLARED_STATE_DIR": str(tmp_path / "copy")})
    assert_same_observations(State(tmp_path / "copy"), original)


def test_nothing_of_the_users_is_overwritten(lived, tmp_path):
    (mine := tmp_path / "out" / "flares.parquet").parent.mkdir()
    mine.write_text("mine")
    for place in (mine.parent, mine):
        with pytest.raises(DataError, match="never overwrites"):
            export(lived, place)
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "mine")


def test_a_full_disk_leaves_no_part_of_an_export(lived, tmp_path, monkeypatch):
    def full(table):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(exporting, "_guarded", full)
    with pytest.raises(DataError, match="No space left"):
        export(lived, tmp_path / "out", "csv")
    assert list((tmp_path / "out").iterdir()) == []


def test_replayed_rows_are_not_taken_for_issued_ones(lived, tmp_path):
    rows = pd.DataFrame(row_dicts(lived.forecasts.between(0, 2**33)))
    rows.to_csv(tmp_path / "replay.csv")
    with pytest.raises(DataError, match="replayed"):
        read_files([tmp_path / "replay.csv"])
