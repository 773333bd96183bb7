"""Recordings go through drms, as live answers do. Cells written out here are built."""

import gzip
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from flared.domain.errors import DataError
from flared.domain.sharp import JSOC_KEYWORDS, QUALITY_UNUSABLE
from flared.domain.times import parse_time
from flared.sources.files.reading import read_files
from flared.sources.jsoc.client import JsocClient
from flared.sources.jsoc.keywords import REQUESTED, format_tai, parse_sharp
from tests.support.upstream import body


@pytest.fixture
def answered(upstream):
    def answered(content):
        upstream.faults["jsoc_info"] = body(content)
        return parse_sharp(JsocClient(upstream.url, 60).keywords("any[]", REQUESTED), nrt=False)

    return answered


def cells(*changes):
    record = {"T_REC": "2026.04.20_00:00:00_TAI", "QUALITY": "0x00000400", "USFLUX": "1e22"}
    rows = [{**record, "HARPNUM": str(n), **it} for n, it in enumerate(changes, start=1)]
    return parse_sharp(pd.DataFrame(rows), nrt=True)


def as_text(content):
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


def test_the_recorded_harp_keeps_its_hexadecimal_quality(answered, wire):
    name = "jsoc/rs_list_hmi.sharp_cea_720s_harp3604_all.json.gz"
    parsed = answered(gzip.decompress(wire(name)))
    rows = parsed.rows
    assert (len(rows), parsed.skipped, set(rows["harp"])) == (1223, 0, {3604})
    assert rows["quality"].notna().all()
    assert {0, 0x10400} <= set(rows["quality"])
    assert not np.isinf(rows[list(JSOC_KEYWORDS)]).any(axis=None)


def test_the_recorded_harp_equals_the_archive(answered, wire, real_data):
    name = "jsoc/rs_list_hmi.sharp_cea_720s_harp3604_all.json.gz"
    live = answered(gzip.decompress(wire(name))).rows
    (path,) = (real_data / "archive" / "sharp").glob("2014*")
    both = live.merge(read_files([path])[0].records[0].rows, on=["time", "harp"])
    assert len(both) > 500
    for keyword in ("USFLUX", "TOTUSJH", "R_VALUE"):
        np.testing.assert_allclose(both[f"{keyword}_x"], both[f"{keyword}_y"], rtol=1e-6)
    assert both["noaa_x"].tolist() == both["noaa_y"].tolist()


def test_the_recorded_empty_answer_is_no_records(answered, wire):
    assert answered(wire("jsoc/rs_list_empty.json")).rows.empty


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("series_struct_unknown-series.json", r"status=4"),
        ("rs_list_hmi.M_45s_range.json", "there is no HARPNUM"),
        ("series_struct_hmi.sharp_cea_720s.json", "format has changed"),
    ],
)
def test_recorded_errors_and_answers_to_other_questions_are_refused(answered, wire, name, message):
    with pytest.raises(DataError, match=message):
        answered(wire(f"jsoc/{name}"))


def test_every_requested_keyword_is_in_the_recorded_nrt_series(wire):
    recorded = as_text(wire("jsoc/nrt_keywords_2025-04-24.csv"))
    assert not (recorded[list(REQUESTED)] == "Invalid KeyLink").any(axis=None)


def test_recorded_nrt_records_are_all_usable_though_none_has_quality_zero(wire):
    rows = parse_sharp(as_text(wire("jsoc/nrt_keywords_2025-04-24.csv")), nrt=True).rows
    assert rows["quality"].value_counts().to_dict() == {0x400: 82, 0x11C00: 24}
    assert not (rows["quality"].astype(int) & QUALITY_UNUSABLE).any()
    assert rows["time"].iloc[0] == parse_time("2025-04-24T06:35:23")
    assert rows["USFLUX"].iloc[0] == pytest.approx(1.755859e22)
    assert "14062 14066" in set(rows["noaa"])
    assert rows.loc[rows["noaa"] == "", "harp"].nunique() == 20


def test_the_recorded_week_has_missing_values_for_the_keywords_that_it_lacks(wire):
    week = as_text(gzip.decompress(wire("jsoc/nrt_keywords_2026-04-16_week.csv.gz")))
    parsed = parse_sharp(week, nrt=True)
    assert (len(parsed.rows), parsed.skipped) == (9051, 0)
    assert parsed.rows[["quality", "SHRGT45", "AREA_ACR"]].isna().all(axis=None)
    first = parsed.rows.loc[0, ["time", "harp", "noaa", "TOTUSJH"]].tolist()
    assert first == [parse_time("2026-04-15T23:59:23"), 13429, "14416", pytest.approx(920.033)]


def test_each_quality_cell_is_read_alone():
    texts = ["0x00010400", "MISSING", "Invalid KeyLink", "0x00000100", "0xZZ", "1024"]
    parsed = cells(*({"QUALITY": it} for it in texts))
    assert parsed.rows["quality"].fillna(-1).tolist() == [0x10400, -1, -1, 0x100, 0x400]
    assert parsed.skipped == 1


@pytest.mark.parametrize("quality", ["0xC0000000", "0x80000000", "-1073741824"])
def test_a_record_without_data_is_left_out_whatever_its_sign(quality):
    parsed = cells({"QUALITY": quality}, {})
    assert (parsed.rows["harp"].tolist(), parsed.skipped) == ([2], 0)


def test_unreadable_quality_throughout_is_a_fault():
    with pytest.raises(DataError, match="QUALITY is 'good'"):
        cells({"QUALITY": "good"}, {"QUALITY": "good"})


@pytest.mark.parametrize("text", ["MISSING", "Invalid KeyLink", "inf", "nan", "1e300", ""])
def test_a_keyword_without_a_value_is_missing_and_never_zero(text):
    assert cells({"USFLUX": text}).rows["USFLUX"].isna().tolist() == [True]


def test_region_numbers_come_from_either_keyword():
    parsed = cells(
        {"NOAA_AR": "0", "NOAA_ARS": "MISSING"},
        {"NOAA_AR": "14066", "NOAA_ARS": "14066,14062"},
        {"NOAA_AR": "14070", "NOAA_ARS": "Invalid KeyLink"},
    )
    assert parsed.rows["noaa"].tolist() == ["", "14062 14066", "14070"]


def test_utc_is_written_as_tai():
    assert format_tai(parse_time("2026-04-19T23:59:23")) == "2026.04.20_00:00:00_TAI"


def test_importing_drms_leaves_logging_unconfigured():
    code = "import flared.sources.jsoc.client, logging; print(logging.root.handlers, logging.root)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "[] <RootLogger root (WARNING)>\n"
