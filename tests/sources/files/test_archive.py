import pandas as pd
import pytest

from flared.domain.errors import DataError
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, SHARP, TABLES
from flared.domain.times import parse_time
from flared.sources.files.importing import import_archives, store_files
from flared.sources.files.reading import read_files
from flared.store.state import State
from tests.support import run_flared

FLARE = {
    "start": "2013-10-28T01:41Z",
    "peak": "2013-10-28T02:03Z",
    "end": "2013-10-28T02:12Z",
    "goes_class": "C7.0",
    "scale": "swpc_scaled",
    "noaa_ar": 11875,
}


def write(folder, name, *rows):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_parquet(folder / name)
    return folder


def test_the_april_week_imports_whole_and_only_once(real_data, tmp_path):
    arguments = ("import", real_data / "april-2026")
    first, second = (run_flared(*arguments, env={"FLARED_STATE_DIR": str(tmp_path)}) for _ in "12")
    assert "sharp: 9,051 new, 0 known" in first.stdout
    assert "sharp: 0 new, 9,051 known" in second.stdout
    store = State(tmp_path).observations
    source = pd.read_parquet(real_data / "april-2026" / "sharp").sort_values(["T_REC", "HARPNUM"])
    stored = store.read(SHARP, 0)
    assert stored["TOTPOT"].tolist() == source["TOTPOT"].tolist()
    assert stored["time"].min() == parse_time("2026-04-16") - 37
    assert set(stored["nrt"]) == {1}
    assert "14419 14422" in set(stored["noaa"])
    assert store.read(FLUX, 0)["long"].max() == pytest.approx(2.522e-4, rel=1e-3)


def test_old_fluxes_are_brought_to_the_true_scale(state, tmp_path):
    write(tmp_path, "flares.parquet", FLARE)
    flux = {"time": "2013-10-28T02:00Z", "xrsa": 8.5e-7, "xrsb": 7e-6, "scale": "swpc_scaled"}
    write(
        tmp_path, "xrs/a.parquet", flux, {**flux, "time": "2013-10-28T02:01Z", "xrsa": 0, "xrsb": 0}
    )
    import_archives([tmp_path], state.observations)
    assert state.observations.read(FLARES, 0)["flux"].tolist() == [1e-5]
    assert state.observations.read(FLUX, 0)[["short", "long"]].to_numpy().tolist() == [[1e-6, 1e-5]]


def test_a_flare_without_a_peak_keeps_its_place_and_is_reported(state, tmp_path):
    [file] = read_files(
        [write(tmp_path, "flares.parquet", {**FLARE, "peak": None}) / "flares.parquet"]
    )
    store_files([file], state)
    assert state.observations.read(FLARES, 0)["peak"].tolist() == [parse_time("2013-10-28T01:56")]
    assert file.notes["given a peak midway, for a missing or impossible one"] == 1


def test_four_digit_region_numbers_are_completed(state, tmp_path):
    write(tmp_path, "flares.parquet", {**FLARE, "noaa_ar": 1875})
    write(
        tmp_path,
        "sharp/a.parquet",
        {"T_REC": "2013.10.28_02:00:00_TAI", "HARPNUM": 1, "NOAA_ARS": "1875", "USFLUX": 1e22},
    )
    import_archives([tmp_path], state.observations)
    assert state.observations.read(FLARE_REGIONS, 0)["noaa"].tolist() == [11875]
    assert state.observations.read(SHARP, 0)["noaa"].tolist() == ["11875"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scale": None}, "goes_class in row 1 .* --scale swpc_scaled"),
        ({"scale": "old"}, "scale in row 1 is 'old': write true or swpc_scaled"),
        ({"peak": "03/04/2014"}, "peak in row 1 is '03/04/2014'"),
        ({"goes_class": "big"}, "goes_class in row 1 is 'big'"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(state, tmp_path, change, message):
    write(tmp_path, "xrs/a.parquet", {"time": "2013-10-28T02:00Z", "xrsb": 7e-6, "scale": "true"})
    write(tmp_path, "flares.parquet", FLARE | change)
    with pytest.raises(DataError, match=f"flares.parquet: {message}"):
        import_archives([tmp_path], state.observations)
    assert [state.observations.span(it) for it in TABLES] == [None] * len(TABLES)


def test_a_truncated_file_and_a_folder_of_something_else_are_refused(state, tmp_path):
    with pytest.raises(DataError, match="nothing to import"):
        import_archives([tmp_path], state.observations)
    path = write(tmp_path, "flares.parquet", FLARE) / "flares.parquet"
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DataError, match=r"flares\.parquet"):
        import_archives([tmp_path], state.observations)


@pytest.mark.parametrize(
    "text",
    [
        "start,end,min_flux\n2013-01-01,2014-01-01,1e-6\n",
        '"","start","end","min_flux"\n"1","2013-01-01","2014-01-01",1e-06\n',
        "\ufeffStart ; End ; Min_Flux\r\n2013-01-01 ; 2014-01-01 ; 1E-06 \r\n;;\r\n",
        "\nstart\tend\tmin_flux\n2013-01-01 00:00\t2014-01-01 00:00\t0.000001",
        'start,end,min_flux,note\n2013-01-01,2014-01-01,1e-6,"SWPC; checked, twice"\n',
        "start,end,min_flux\n2013-01-01,2014-01-01,1e-6,\n",
    ],
    ids=["plain", "from R", "from a spreadsheet", "tabs", "with a note", "trailing comma"],
)
def test_coverage_as_other_programs_save_it(state, tmp_path, text):
    (tmp_path / "flare_coverage.csv").write_text(text, "utf-8")
    import_archives([tmp_path], state.observations)
    periods = state.observations.coverage()[["start", "end", "min_flux"]].to_numpy().tolist()
    assert periods == [[parse_time("2013-01-01"), parse_time("2014-01-01"), 1e-6]]


def test_flares_that_no_coverage_holds_are_said_to_be_unused(tmp_path):
    later = {**FLARE, "start": "2014-02-01T01:41Z", "peak": "2014-02-01T02:03Z", "end": None}
    archive, env = tmp_path / "archive", {"FLARED_STATE_DIR": str(tmp_path / "state")}
    write(archive, "flares.parquet", FLARE, later)
    coverage = archive / "flare_coverage.csv"
    coverage.write_text("start,end,min_flux\n2013-01-01,2014-01-01,1e-6\n")
    assert (
        "1 outside every period known to be complete"
        in run_flared("import", archive, env=env).stdout
    )
    coverage.write_text("start,end,min_flux\n2014-01-01,2015-01-01,1e-6\n")
    result = run_flared("import", archive, env=env)
    assert "flares: 0 new, 2 known" in result.stdout
    assert "outside" not in result.stdout


def test_a_flux_that_marks_a_missing_one_gives_way_to_the_class(state, tmp_path):
    write(tmp_path, "flares.parquet", FLARE | {"peak_flux": -9999.0})
    import_archives([tmp_path], state.observations)
    assert state.observations.read(FLARES, 0)["flux"].tolist() == [1e-5]
