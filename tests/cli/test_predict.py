import gzip
import json

import pytest
from typer.testing import CliRunner

from flared.cli import app
from flared.domain.errors import DataError
from tests.support.plugins import EXAMPLES

# Made-up values.
CSV = """\
HARPNUM,T_REC,NOAA_ARS,USFLUX,TOTUSJH,TOTPOT,ABSNJZH
7,2024.01.10_11:48:00_TAI,"13001,13002",3e22,2000.5,5e23,300
7,2024.01.10_12:00:00_TAI,"13001,13002",4e22,3000.5,7e23,400
"""
SWAN_SF = """\
Timestamp\tABSNJZH\tTOTPOT\tTOTUSJH\tUSFLUX\tQUALITY
2024-01-10 12:00:00\t400\t7E+023\t3000.5\t4E+022\t0.0
"""


def predict(*arguments, model=EXAMPLES / "logistic"):
    command = [
        "predict",
        "--model",
        model,
        "--class",
        "M1",
        "--window",
        "0h-24h",
        "--json",
        *arguments,
    ]
    result = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    return json.loads(result.stdout), result


def saved(folder, content, name="keywords.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def test_the_forecast_follows_the_newest_record_and_says_nothing_of_the_disk(tmp_path):
    [row], _ = predict(saved(tmp_path, CSV), model="consensus")
    # TAI was 37 seconds ahead.
    assert row["issued_at"] == "2024-01-10T12:00:23Z"
    assert (row["scope"], row["harp"], row["noaa"]) == ("region", 7, "13001 13002")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("excel.csv", "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n")),
        ("titled.csv", f"# From JSOC\n\n{CSV.lower().replace('tai', 'TAI')}\n,,,,,,\n"),
        ("packed.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("lab[NF]_id[7]_st[2024-01-10T00:12:00].csv", SWAN_SF),
        ("M1.0@265:Primary_ar7_s2024-01-10T00:12:00.csv", SWAN_SF),
        ("commas.csv", CSV.replace(",", ";").replace("0.5", "0,5")),
        ("unicode.txt", CSV.encode("utf-16")),
    ],
    ids=range(7),
)
def test_the_same_values_give_the_same_answer_in_any_form(tmp_path, name, content):
    (plain, other), _ = predict(saved(tmp_path, CSV), saved(tmp_path, content, name))
    for field in ("issued_at", "harp", "probability"):
        assert other[field] == plain[field]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV.replace("2024.01.10_", "10/01/2024 "), "say --dates day-first or"),
        (CSV.replace("0.5", "0,5"), "line 2 has 8 fields, and the header 7"),
        (CSV.replace("TOTPOT", "USFLUX"), "two USFLUX columns"),
        (CSV.replace("\n7,", "\n,"), "holds no observations"),
        (SWAN_SF, "add a HARPNUM column"),
        (json.dumps(list(range(500_000))), "no line names the columns"),
    ],
    ids=range(6),
)
def test_a_file_that_could_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        predict(saved(tmp_path, content))


def test_a_missing_keyword_gives_no_answer(tmp_path):
    rows, result = predict(saved(tmp_path, CSV.replace("TOTPOT", "OTHER")))
    assert (rows, result.exit_code) == ([], 1)
    assert "needs other keywords" in result.stderr


def test_each_swan_sf_instance_gets_its_own_forecast(real_data):
    files = sorted((real_data / "swansf").glob("*.csv"))
    rows, _ = predict(*files, model="svm-vstat")
    assert [it["file"] for it in rows] == list(map(str, files))
    assert all(f"id[{it['harp']}]" in it["file"] for it in rows)


def test_the_week_as_drms_wrote_it_agrees_with_its_archive(real_data):
    at = "--at", "2026-04-21T12:00Z"
    written, _ = predict(real_data / "wire/jsoc/nrt_keywords_2026-04-16_week.csv.gz", *at)
    archived, _ = predict(real_data / "april-2026/sharp/2026-04.parquet", *at)
    assert written
    assert [(it["harp"], it["probability"]) for it in written] == [
        (it["harp"], it["probability"]) for it in archived
    ]
