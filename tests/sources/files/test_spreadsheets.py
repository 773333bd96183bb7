"""Tables that a spreadsheet has changed, or that say too little. All values are made up."""

import pandas as pd
import pytest

from flared.domain.times import HOUR, MINUTE, parse_time
from tests.sources.files.test_forms import PEAK, SLOT, read, values

DAWN = parse_time("2023-10-28")


@pytest.mark.parametrize(
    "text",
    [
        "date,class,region\n2023-10-28 14:03,M1.5,3475",
        "date,UT,class,region\n2023-10-28,14:03,M1.5,3475",
        "Date,Start,Maximum,End,Class,Region\n2023-10-28,13:50,14:03,15:00,M1.5,3475",
        "peak_time,flux,region\n2023-10-28 14:03,1.5e-5,3475",
        "date,start,end,flux,region\n2023-10-28,14:00,14:06,1.5e-5,3475",
        "beginTime,peakTime,classType,activeRegionNum\n,2023-10-28T14:03Z,M1.5,13475",
        '{"peak": {"0": 1698501780000}, "goes_class": {"0": "M1.5"}, "noaa_ar": {"0": 13475}}',
    ],
    ids=["date", "UT", "maximum", "peak and flux", "no peak", "DONKI", "pandas's JSON"],
)
def test_plain_flare_lists(text):
    assert values(text, "peak flux") == [[PEAK, 1.5e-5]]
    assert values(text, "noaa", table=1) == [[13475]]


def test_times_of_day_that_have_lost_their_first_zeros():
    text = "date,start,peak,end,class\n2023-10-28,2355,9,20.0,C1\n2023-10-28,105,109,120.0,C1"
    minutes = [[(it - DAWN) / MINUTE for it in row] for row in values(text, "start peak end")]
    assert minutes == [[1435, 1449, 1460], [65, 69, 80]]


def test_flux_with_its_time_of_day_under_ut():
    text = "date,UT,flux\n2023-10-28,1:00,1e-6\n2023-10-28,2:00,2e-6"
    assert values(text, "time long") == [[DAWN + HOUR, 1e-6], [DAWN + 2 * HOUR, 2e-6]]


def test_a_flare_may_peak_at_midnight():
    assert values("peak,class\n2023-10-28 00:00,C1", "peak") == [[DAWN]]


MINUTES = "".join(f"2023-10-28 14:{it:02},2e-6,C2.0\n" for it in range(30))
DAYS = pd.DataFrame({"start": pd.to_datetime(["2023-10-28", "2023-10-29"]), "class": "C1"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,class,region\n2023-10-28,M1.5,3475\n2023-10-28,C2,3476", "add the time of day"),
        (DAYS.to_parquet(), "start in row 1 .* add the time of day"),
        ("date,hour,flux\n2023-10-28,1,1e-6\n2023-10-28,2,2e-6", "line 3 .* has several rows"),
        ("date,time,flux\n2023-10-28,1,1e-6\n2023-10-28,23,2e-6", "write a date and time"),
        (f"time,flux,class\n{MINUTES}", "call the columns time and xrsb"),
        ("peak,class,magnitude\n2023-10-28 14:03,M,7.5", "the letter and the size together"),
        ("T_REC;HARPNUM;NOAA_ARS;AREA\n2024-01-10;7;1,11581E+14;1", "open the column as text"),
        ("T_REC;HARPNUM;NOAA_ARS;AREA\n2024-01-10;7;11.158.111.601.116.100.000;1", "as text"),
    ],
    ids=["days", "days in Parquet", "hour", "hours", "series", "letter", "rounded", "cut"],
)
def test_a_table_that_would_give_wrong_numbers_is_refused(content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("written", "regions"),
    [
        *((it, "13541 13550") for it in ("13541,13550", "13541,1355", "3541,355", "1354113550")),
        *((it, "13541 13550") for it in ("1,354,113,550", "1.354.113.550", "[13550, 13541]")),
        *((it, "13541") for it in ("13541.0", "13.541", "13,541.00", "13541,0", "3541")),
        ("135,411,355,013,551", "13541 13550 13551"),
        *((it, "") for it in ("-2147483648", "0", "MISSING")),
    ],
)
def test_lists_of_regions_that_were_taken_for_numbers(written, regions):
    assert values(f"T_REC;HARPNUM;NOAA_ARS;AREA\n2024-01-10;7;{written};1", "noaa") == [[regions]]


@pytest.mark.parametrize("heading", ["T_REC", "time"])
def test_sharp_times_in_utc_that_have_lost_their_seconds(heading):
    text = f"{heading};HARPNUM;AREA\n10.01.2024 11:59;7;1\n10.01.2024 12:11;7;1"
    assert values(text, "time") == [[SLOT], [SLOT + 12 * MINUTE]]
