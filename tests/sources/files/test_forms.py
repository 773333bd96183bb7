"""Tables as people save them. All values are made up."""

import csv
import io
import json
import traceback
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flared.domain.errors import DataError
from flared.domain.times import parse_time
from flared.sources.files.conventions import Conventions
from flared.sources.files.packing import Member
from flared.sources.files.reading import read_member
from tests.support import ROOT

PEAK = parse_time("2023-10-28T14:03")
FLARE = "peak,goes_class,noaa_ar\n2023-10-28T14:03Z,M1.5,13475\n"


def read(content, name="table.csv", **conventions):
    content = content if isinstance(content, bytes) else content.encode()
    return read_member(Member(Path(name), content), Conventions(**conventions))


def values(content, columns, table=0, **conventions):
    return read(content, **conventions).records[table].rows[columns.split()].to_numpy().tolist()


SPELLINGS = [
    *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.000+00:00", "%Y/%m/%d %H:%M", "%Y%m%dT%H%M"),
    *("%Y.%m.%d_%H:%M:%S_UTC", "%d.%m.%Y %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p"),
    *("%d-%b-%Y %H:%M", "%d-%b-%y %H:%M", "%B %d, %Y %H:%M UT", "%Y %b %d %H%M"),
    "%a, %d %b %Y %H:%M:%S GMT",
]
FLARES = st.lists(
    st.tuples(
        st.integers(0, 1_000_000).map(lambda it: datetime(2022, 1, 1) + timedelta(minutes=it)),  # noqa: DTZ001
        st.sampled_from("BCMX"),
        st.integers(10, 99),
        st.none() | st.integers(12900, 13600),
    ),
    max_size=4,
)
FORMS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t "),
        "decimal": st.sampled_from(".,"),
        "spelling": st.sampled_from(SPELLINGS),
        "case": st.sampled_from([str, str.lower, str.upper]),
        "title": st.sampled_from(["", "My flares\n\n", "# peak, class\n", "sep=;\n"]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "modulus": st.sampled_from([10_000, 100_000]),
        "order": st.permutations(range(4)),
        "gaps": st.booleans(),
    }
)


@settings(max_examples=60)
@given(FLARES, FORMS)
def test_a_flare_list_reads_the_same_however_it_is_saved(flares, form):
    # The 28th shows which number is the day.
    flares = [*flares, (datetime(2023, 10, 28, 14, 3), "M", 15, 13475)]  # noqa: DTZ001
    rows = [[form["case"](it) for it in ("Peak Time", "GOES_class", "noaa_ar", "Observer")]]
    for peak, letter, size, region in flares:
        name = form["case"](f"{letter}{size / 10}").replace(".", form["decimal"])
        number = region % form["modulus"] if region else "NaN"
        rows += [[peak.strftime(form["spelling"]), name, number, "Zoë"], *[[""] * 4] * form["gaps"]]
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=form["separator"], quoting=form["quoting"], lineterminator="\n"
    )
    writer.writerows([row[it] for it in form["order"]] for row in rows)
    content = (form["title"] + text.getvalue()).replace("\n", form["line_end"])
    found, numbered = (it.rows for it in read(content.encode(form["encoding"])).records)
    assert found["peak"].tolist() == [parse_time(str(it[0])) for it in flares]
    fluxes = [size / 10 * 10.0 ** ("BCMX".index(letter) - 7) for _, letter, size, _ in flares]
    np.testing.assert_allclose(found["flux"], fluxes)
    assert numbered["noaa"].tolist() == [it[3] for it in flares if it[3]]


@settings(max_examples=30)
@given(
    st.lists(st.floats(-1e9, 1e9, width=32), min_size=1, max_size=4),
    st.sampled_from(["{!r}", "{:.3f}", "{:,.3f}", "{:,.0f}", "{:.6E}"]),
    st.sampled_from([",.", ".,", "\u00a0,"]),
)
def test_numbers_read_the_same_with_any_marks(numbers, spelling, marks):
    written = [spelling.format(it) for it in numbers]
    cells = [it.translate(str.maketrans(",.", marks)) for it in written]
    rows = "".join(f"7;2024.01.10_12:00:00_TAI;{it};1{marks[1]}5e22\n" for it in cells)
    found = values(f"HARPNUM;T_REC;MEANPOT;USFLUX\n{rows}", "MEANPOT")
    assert found == [[np.float32(it.replace(",", ""))] for it in written]


SAMPLES = [
    FLARE,
    "HARPNUM,T_REC,NOAA_ARS,QUALITY,USFLUX\n7,2024.01.10_12:00:00_TAI,13001,0x00000400,3e22\n",
    "date;time;xrsb;satellite\n28.10.2023;14:03;1,5e-6;16\n",
    "start,end,min_flux\n2013-01-01,2014-01-01,1e-6\n",
    '{"status":0,"keywords":[{"name":"HARPNUM","values":["7"]},{"name":"USFLUX","values":["1"]},'
    '{"name":"T_REC","values":["2024.01.10_12:00:00_TAI"]}]}',
    '{"result":[{"frm_name":"SWPC","event_peaktime":"2013-10-28T02:03:00","fl_goescls":"X1.0"}]}',
]


@settings(max_examples=100)
@given(
    st.sampled_from(SAMPLES),
    st.floats(0, 1),
    st.integers(0, 4),
    st.text('019,;."\n\t\0-+:e[]{}T٣²', max_size=4) | st.sampled_from(["9" * 30, "e999", "null"]),
)
def test_a_damaged_file_is_read_or_refused_in_flareds_own_words(sample, where, cut, added):
    at = int(where * len(sample))
    raised_in = ROOT / "flared"
    try:
        read(sample[:at] + added + sample[at + cut :])
    except (ValueError, DataError) as error:
        raised_in = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
    assert raised_in.is_relative_to(ROOT / "flared")


@pytest.mark.parametrize(
    "text",
    [
        "event_starttime,event_peaktime,fl_goescls,ar_noaanum\n,2023-10-28T14:03:00,M1.5,13475",
        "begin_time,max_time,max_class,max_xrlong,region\n,2023-10-28T14:03Z,M1.4,1.5e-5,3475",
        "time,xrsb_irrad,flare_class,active_region\n2023-10-28 14:03:00,1.5e-5,M1.5,3475",
        "Date,Begin,Max,End,Class,Reg#\n28/10/2023,1350,1403,1410,m1.5,AR 3475",
        "start,peak,flux,noaa_ar\n2023-10-28 13:50,2023-10-28T19:33+05:30,1.5e-5,13475.0",
        '[{"peak": "2023-10-28T14:03:00.000Z", "goes_class": "M1.5", "noaa_ar": 13475}]',
    ],
    ids=["HEK", "SWPC", "NCEI", "one date", "offset", "pandas"],
)
def test_flares_under_the_names_of_their_sources(text):
    assert values(text, "peak flux") == [[PEAK, 1.5e-5]]
    assert values(text, "noaa", table=1) == [[13475]]


def test_a_flare_under_one_date_may_run_past_midnight():
    found = values("date,start,peak,end,class\n2023-10-28,23:50,0:05,0:20,C1", "start peak end")
    assert found == [[parse_time(f"2023-10-{it}") for it in ("28T23:50", "29T00:05", "29T00:20")]]


@pytest.mark.parametrize(
    "text",
    [
        "time,xrsa,xrsb\n2023-10-28 14:03,1e-7,2e-6\n2023-10-28 14:04,-9999,0",
        "Time (UTC),XRSA [W/m^2],XRSB [W/m^2],class\n2023-10-28 14:03,1e-7,2e-6,C2.0",
        ",xrsa,xrsb,xrsa_quality,xrsb_quality\n"
        "2023-10-28 14:03,1e-7,2e-6,4,4\n2023-10-28 14:04,1e-9,1e-9,1,1",
        "time_tag,flux,energy\n2023-10-28T14:03Z,1e-7,0.05-0.4nm\n2023-10-28T14:03Z,2e-6,0.1-0.8nm",
        "# time xrsa xrsb\n2023-10-28T14:03:00   1e-7 1e-6\n2023-10-28T14:03:30   1e-7 3e-6",
        "time,xrsa,xrsb\n2023.10.28_14:03:37_TAI,1e-7,2e-6\ntime,xrsa,xrsb\n",
    ],
    ids=["plain", "units", "sunpy", "SWPC", "numpy, finer than minutes", "TAI, joined"],
)
def test_flux_under_the_names_of_its_sources(text):
    assert values(text, "time short long") == [[PEAK, 1e-7, 2e-6]]


@pytest.mark.parametrize(
    ("text", "conventions", "fluxes"),
    [
        ("time,xrsb\n2014-01-01,7e-6\n2021-01-01,7e-6", {"scale": "swpc_scaled"}, [1e-5, 7e-6]),
        ("time,xrsb\n2014-01-01,7e-6", {"scale": "true"}, [7e-6]),
        ("time,xrsb,scale\n2014-01-01,7e-6,TRUE", {"scale": "swpc_scaled"}, [7e-6]),
        ("time,xrsb,satellite\n2018-01-01,7e-6,GOES-16", {}, [7e-6]),
        ("time,xrsb,satellite\n2020-02-01,7e-6,15", {"scale": "swpc_scaled"}, [1e-5]),
        ("data:\ntime_tag,B_QUAL_FLAG,B_AVG\n2014-01-01,0,7e-6\n2014-01-02,8,1e-9", {}, [1e-5]),
    ],
)
def test_the_scale_is_the_files_then_the_satellites_then_the_users(text, conventions, fluxes):
    assert values(text, "long", **conventions) == [[it] for it in fluxes]


SLOT = parse_time("2024-01-10T11:59:23")
FRAME = pd.DataFrame({"T_REC": [pd.Timestamp("2024-01-10 12:00")], "HARPNUM": 7, "USFLUX": 2.0**70})


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(),
        FRAME.set_index(["HARPNUM", "T_REC"]).to_parquet(),
        FRAME.assign(T_REC=FRAME["T_REC"].dt.tz_localize("UTC")).to_parquet(),
        FRAME.astype("category").to_parquet(),
        FRAME.to_json(date_format="iso"),
        FRAME.assign(T_REC="2024-01-10T11:59:23Z").rename(columns={"T_REC": "time"}).to_csv(),
        FRAME[["USFLUX"]].set_axis(["hmi.sharp_cea_720s[7][2024.01.10_12:00:00_TAI]"]).to_csv(),
        f"query\tUSFLUX\tMEANGAM\nhmi.sharp_720s[7][2024.01.10_12:00:00_TAI]\t{2**70}\tMISSING\n",
    ],
    ids=["csv", "indexed", "labelled UTC", "categories", "json", "in UTC", "rec_index", "JSOC"],
)
def test_sharp_keywords_as_programs_write_them(content):
    assert values(content, "time nrt harp USFLUX") == [[SLOT, 0, 7, 2.0**70]]


NRT_QUALITY = "T_REC,HARPNUM,QUALITY,USFLUX\n" + "2024.01.10_12:00:00_TAI,7,0x00000400,1\n" * 20


@pytest.mark.parametrize(
    ("text", "message", "settled", "column", "value"),
    [
        (
            "peak,class\n03/04/2024 10:00,C1",
            "line 2 is '03/04/2024 10:00'.* --dates day-first or --dates month-first",
            {"dates": "month-first"},
            "peak",
            parse_time("2024-03-04T10:00"),
        ),
        (
            "peak,class\n23/10/28 14:03,C1",
            "--dates day-first or --dates year-first",
            {"dates": "year-first"},
            "peak",
            PEAK,
        ),
        (
            "peak,class\n2014-04-03 10:00,M1.4",
            "class in line 2 .* --scale swpc_scaled",
            {"scale": "swpc_scaled"},
            "flux",
            2e-5,
        ),
        (
            "time,harp,USFLUX\n2024-01-10 12:05,7,1",
            "--time-scale tai or --time-scale utc",
            {"time_scale": "utc"},
            "time",
            parse_time("2024-01-10T12:05"),
        ),
        (
            "T_REC;HARPNUM;MEANPOT\n2024-01-10;7;1,250",
            "'1,250'.* --decimal point",
            {"decimal": "comma"},
            "MEANPOT",
            1.25,
        ),
        (NRT_QUALITY, "--series nrt or --series definitive", {"series": "nrt"}, "nrt", 1),
    ],
    ids=["dates", "short years", "scale", "time scale", "decimal mark", "series"],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, message, settled, column, value):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert values(text, column, **settled)[0] == [value]


def test_exponents_that_kept_their_points_do_not_unsettle_decimal_commas():
    text = "T_REC;HARPNUM;USFLUX;TOTUSJH;AREA;MEANPOT\n2024-01-10;7;1.5e22;920,125;3254,5;1.152,25"
    assert values(text, "TOTUSJH AREA MEANPOT") == [[920.125, 3254.5, 1152.25]]


def test_one_date_settles_the_order_for_the_whole_file():
    [period] = read("start,end,min_flux\n01/03/2014,31/03/2014,1e-6").coverage
    assert period.start == parse_time("2014-03-01")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FLARE + "2023-10-28T15:03Z,M1", "line 3 has 2 of the header's 3 fields"),
        (FLARE + '2023-10-28T15:03Z,M1,"13475\n', "line 3 is not CSV"),
        (FLARE + "\n13/13/2023,M1,\n", "peak in line 4 is '13/13/2023'"),
        (FLARE + "2013,M1,\n", "write a date and time"),
        (FLARE + "1698501780,M1,\n", "write a date and time"),
        (FLARE + "2023-10-28 14:03 EST,M1,\n", "write a date and time"),
        (FLARE + "2023-10-28,Q1,\n", "'Q1': write a flare class"),
        (FLARE + "2023-10-28,M1,134.5\n", "write a whole number"),
        ("time (local),xrsb\n2023-10-28,1e-6", "Flux needs time and xrsb"),
        ("time,xrsb\n2023-10-28,1.5", "write fluxes in W/m²"),
        ("time,xrsb,XRSB\n2023-10-28,1e-6,1e-6", "two xrsb columns"),
        ("issued,lead_day,p_m\n2023-10-28T22:00,1,35", "from 0 to 1"),
        ("Timestamp\tUSFLUX\n2024-01-10 12:00:00\t1", "add a HARPNUM column"),
        (json.dumps({"status": 0, "keywords": [{"name": "HARPNUM"}]}), "lacks a name or some"),
        ("", "it is empty"),
        ("time," + "_" * 120_000 + "!", "no line names the columns"),
        ("time;xrsb\n2023-10-28;1.234.5", "write a number"),
        ('// mine\n[{"time": "2023-10-28", "xrsb": 1e-6}]', "no line names the columns"),
    ],
    ids=range(18),
)
def test_a_file_that_could_be_misread_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)
