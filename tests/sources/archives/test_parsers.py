import io
from contextlib import suppress
from pathlib import Path

import h5netcdf
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flared.domain.errors import DataError
from flared.domain.tables import Coverage
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.sources.archives.events import parse_events
from flared.sources.archives.forecasts import parse_forecast
from flared.sources.archives.formats import recognise
from flared.sources.archives.summaries import parse_summary
from flared.sources.archives.xrs import parse_xrs
from tests.support.reports import events_file, flare_line, forecast_file, summary_file, xrs_file

G13 = "ncei/sci_xrsf-l2-avg1m_g13_d20140128_v1-0-0.nc"
G16 = "ncei/sci_xrsf-l2-avg1m_g16_d20220330_v2-1-0.nc"
MAY_DAY = parse_time("2024-05-01")
FLARE = flare_line(MAY_DAY + HOUR, MAY_DAY + 2 * HOUR, MAY_DAY + 3 * HOUR, "X1.2", "3664")
REGION = "3664 S17W48   350  2400 Fkc  20   81 Beta-Gamma-Delta"
BUILT = [events_file(MAY_DAY, [FLARE]), summary_file(MAY_DAY, [REGION]), forecast_file(MAY_DAY)]

days = st.integers(parse_time("1996-01-01") // DAY, parse_time("2040-01-01") // DAY).map(
    DAY.__mul__
)
quickly = settings(max_examples=40)


@pytest.fixture(scope="module")
def sunpy_samples():
    import sunpy.data.test

    return Path(sunpy.data.test.rootdir)


def read(body):
    return [it.rows for report in recognise(body).reports(body) for it in report.records]


def test_old_event_reports_come_out_on_the_true_scale(wire):
    report = parse_events(wire("text/20170906events.txt"))
    flares, regions = (it.rows for it in report.records)
    listed = [1.6e-6, 2.7e-6, 2.2e-4, 9.3e-4, 2.5e-5, 1.4e-5, 1.2e-5]
    assert (flares["flux"] * 0.7).tolist() == pytest.approx(listed, rel=1e-5)
    times = [parse_time(f"2017-09-06T{it}") for it in ("11:53", "12:02", "12:10")]
    assert flares.loc[3, ["start", "peak", "end"]].tolist() == times
    assert regions.to_numpy().tolist() == [[it, 12673] for it in flares["time"][:6]]
    assert report.coverage == Coverage(parse_time("2017-09-06"), parse_time("2017-09-07"))
    assert (report.scale, report.notes) == ("swpc_scaled", {})


@pytest.mark.parametrize(("date", "count"), [("2026-04-16", 19), ("2026-04-23", 17)])
def test_new_event_reports_agree_with_the_archive_of_that_week(wire, real_data, date, count):
    report = parse_events(wire(f"text/{date.replace('-', '')}events.txt"))
    flares, regions = (it.rows for it in report.records)
    known = pd.read_parquet(real_data / "april-2026" / "flares.parquet")
    known = known[known["peak"].dt.strftime("%F") == date]
    assert len(flares) == count
    assert flares["peak"].tolist() == [it.timestamp() for it in known["peak"]]
    assert flares["flux"].tolist() == pytest.approx(known["peak_flux"].tolist(), rel=1e-6)
    assert regions["noaa"].tolist() == known["noaa_ar"].dropna().tolist()
    assert (report.scale, report.notes) == ("true", {})


@pytest.mark.parametrize(
    ("date", "satellite", "factor"),
    [
        ("2020-01-24", "G15", 0.7),
        ("2019-12-20", "G16", 1),
        ("1996-08-01", "GO9", 0.7),
        ("2015-01-01", "///", 0.7),
        ("2022-01-01", "///", 1),
    ],
)
def test_the_satellite_decides_the_scale_and_failing_that_the_date(date, satellite, factor):
    day = parse_time(date)
    line = flare_line(day + 60, day + 120, day + 180, "X17.", satellite=satellite)
    assert read(events_file(day, [line]))[0]["flux"][0] == pytest.approx(17e-4 / factor, rel=1e-5)


@quickly
@given(
    days,
    st.integers(0, 1439),
    st.integers(0, 300),
    st.integers(0, 300),
    st.sampled_from("ABCMX"),
    st.integers(10, 99),
)
def test_a_flare_is_read_as_written_even_past_midnight(day, minute, rise, decay, letter, tenths):
    times = (day + MINUTE * np.cumsum([minute, rise, decay])).tolist()
    flares, regions = read(events_file(day, [flare_line(*times, f"{letter}{tenths / 10}")]))
    assert flares.loc[0, ["start", "peak", "end"]].tolist() == times
    assert flares["flux"][0] == pytest.approx(tenths * 10.0 ** ("ABCMX".index(letter) - 9))
    assert regions.empty


@pytest.mark.parametrize("peak", ["////", "0050", "0900", "2575"])
def test_a_missing_or_impossible_peak_is_put_midway(peak):
    report = parse_events(events_file(MAY_DAY, [FLARE.replace("0200", peak)]))
    assert report.records[0].rows["peak"].tolist() == [MAY_DAY + 2 * HOUR]
    assert sum(report.notes.values()) == 1


def test_a_quiet_day_is_covered():
    report = parse_events(events_file(MAY_DAY))
    assert report.records[0].rows.empty
    assert report.coverage == Coverage(MAY_DAY, MAY_DAY + DAY)


@pytest.mark.parametrize(
    ("body", "flaw"),
    [
        (events_file(MAY_DAY, [FLARE], created=MAY_DAY), "before its day had ended"),
        (events_file(MAY_DAY, [FLARE, FLARE.replace("X1.2", "////")]), "cannot be read"),
        (events_file(MAY_DAY, [FLARE, FLARE[:30]]), "cut short"),
        (events_file(MAY_DAY, [""]), "cut short"),
    ],
)
def test_a_list_that_may_lack_flares_covers_nothing(body, flaw):
    report = parse_events(body)
    assert flaw in report.flaw
    assert report.coverage is None


def test_a_cut_line_never_gives_a_wrong_class_or_region():
    for length in range(len(FLARE)):
        flares, regions = read(events_file(MAY_DAY, [FLARE[:length]]))
        assert set(flares["flux"]) <= {1.2e-4}
        assert regions.empty


def test_a_summary_is_read(wire):
    [regions] = read(wire("text/20170906SRS.txt"))
    assert regions["noaa"].tolist() == list(range(12673, 12679))
    assert regions["longitude"].tolist() == [30, 14, 82, 76, -39, -45]
    assert regions.iloc[0, :10].tolist() == [
        *(parse_time("2017-09-06"), 12673, -9, 30, 119, 880, 9, 33, "Dkc", "Beta-Gamma-Delta")
    ]


def test_a_corrected_summary_has_its_plage_and_not_the_returning_region(wire):
    [regions] = read(wire("text/20100621SRS.txt"))
    assert regions["noaa"].tolist() == [11082, 11083]
    assert regions["area"].tolist() == pytest.approx([30, np.nan], nan_ok=True)


def test_summaries_from_1996_on_agree_with_sunpy(sunpy_samples):
    from sunpy.io.special.srs import read_srs

    paths = sorted(sunpy_samples.glob("SRS/*SRS.txt"))
    assert len(paths) > 5
    for path in paths:
        report, theirs = parse_summary(path.read_bytes()), read_srs(path).to_pandas()
        ours, theirs = report.records[0].rows, theirs[theirs["ID"] != "II"]
        assert report.day == parse_time(path.name[:8])
        assert (ours["noaa"] % 10_000).tolist() == (theirs["Number"] % 10_000).tolist()
        for name in ("latitude", "longitude", "area"):
            np.testing.assert_array_equal(ours[name], theirs[name.title()].astype(float))


def test_a_mistyped_line_costs_a_summary_only_that_line():
    lines = ["3660 N15W0*   305  0030 Dso  07", "3661 N1W 0030", REGION]
    report = parse_summary(summary_file(MAY_DAY, lines))
    assert report.records[0].rows["noaa"].tolist() == [13660, 13664]
    assert np.isnan(report.records[0].rows["longitude"][0])
    assert sum(report.notes.values()) == 1


def test_a_summary_cut_short_is_refused():
    with pytest.raises(DataError, match="cut short"):
        parse_summary(BUILT[1].partition(b"-Delta")[0])


@quickly
@given(days, st.integers(-60, 60), st.integers(-99, 99), st.integers(0, 9999))
def test_a_region_is_read_as_written(day, north, west, area):
    place = f"{'NS'[north < 0]}{abs(north):02}{'WE'[west < 0]}{abs(west):02}"
    [regions] = read(summary_file(day, [f"1234 {place}   119  {area:04} DKC  09   33 BETA"]))
    found = regions.loc[0, ["time", "latitude", "longitude", "area", "mcintosh", "hale"]]
    assert found.tolist() == [day, north, west, area, "Dkc", "Beta"]


def test_an_issued_forecast_is_read(wire):
    [rows] = read(wire("text/20240510RSGA.txt"))
    assert rows.drop(columns="p_c").to_numpy().tolist() == [
        [parse_time("2024-05-10T22:00"), lead_day, 0.95, 0.75] for lead_day in (1, 2, 3)
    ]


@quickly
@given(days, st.lists(st.integers(0, 100), min_size=6, max_size=6), st.integers(20, 30))
def test_a_forecast_is_read_as_written_even_if_issued_late(day, percents, hour):
    [rows] = read(forecast_file(day, percents[:3], percents[3:], issued=day + hour * HOUR))
    assert set(rows["time"]) == {day + 22 * HOUR}
    assert [*rows["p_m"], *rows["p_x"]] == [it / 100 for it in percents]


def test_a_forecast_cut_within_a_number_is_refused():
    with pytest.raises(DataError, match="lacks"):
        parse_forecast(forecast_file(MAY_DAY, x=(75, 75, 75)).partition(b"5\nProton")[0])


@pytest.mark.parametrize(
    ("name", "satellite", "minutes", "good_bits"), [(G13, 13, 1438, 7), (G16, 16, 1362, 3)]
)
def test_flux_is_sunpys_less_the_flagged_minutes(
    wire, real_data, name, satellite, minutes, good_bits
):
    from sunpy.timeseries import TimeSeries

    [ours] = read(wire(name))
    theirs = TimeSeries(real_data / "wire" / name).to_dataframe()
    theirs = theirs[theirs["xrsb_quality"].fillna(1).astype(int) & good_bits == 0]
    assert (len(ours), set(ours["satellite"])) == (minutes, {satellite})
    assert ours["time"].tolist() == [it.timestamp() for it in theirs.index]
    np.testing.assert_allclose(ours["long"], theirs["xrsb"], rtol=1e-5)


def test_the_x_flare_of_30_march_2022_is_in_its_flux(wire):
    [flux] = read(wire(G16))
    peak = flux.loc[flux["long"].idxmax()]
    assert peak["time"] == parse_time("2022-03-30T17:37")
    assert 1.3e-4 <= peak["long"] < 1.4e-4


def test_other_generations_are_read_and_other_cadences_refused(sunpy_samples):
    for name, satellite, date in (
        ("g15_d20190102", 15, "2019-01-02"),
        ("g16_d2021", 16, "2021-01-01"),
    ):
        report = parse_xrs(next(sunpy_samples.glob(f"*avg1m_{name}*")).read_bytes())
        assert (report.day, report.records[0].rows["satellite"][0]) == (parse_time(date), satellite)
    for pattern in ("*flx1s*.nc", "*irrad_g15*.nc"):
        with pytest.raises(DataError, match="one-minute averages"):
            parse_xrs(next(sunpy_samples.glob(pattern)).read_bytes())


def test_a_cut_netcdf_file_is_refused():
    with pytest.raises(DataError, match="damaged or cut short"):
        parse_xrs(xrs_file(MAY_DAY, 16, [1e-6] * 100)[:3000])


def test_a_netcdf_file_that_claims_a_huge_size_is_refused_unread():
    buffer = io.BytesIO()
    with h5netcdf.File(buffer, "w") as file:
        file.dimensions = {"time": 10**11}
        for name in ("time", "xrsa_flux", "xrsb_flux", "xrsa_flag", "xrsb_flag"):
            file.create_variable(name, ("time",), "f4", chunks=(1000,))
    with pytest.raises(DataError, match="over the limit"):
        parse_xrs(buffer.getvalue())


@pytest.mark.parametrize("body", BUILT)
@pytest.mark.parametrize(
    "saved",
    [
        lambda body: b"\xef\xbb\xbf" + body.replace(b"\n", b"\r\n\r\n"),
        lambda body: b"My notes \xb0\n" + body.lower().rstrip(),
        lambda body: body.replace(b" ", b"\t"),
    ],
)
def test_a_report_as_people_save_it_reads_the_same(body, saved):
    for found, clean in zip(read(saved(body)), read(body), strict=True):
        pd.testing.assert_frame_equal(found, clean)


def test_reports_joined_end_to_end_keep_their_own_dates():
    joined = events_file(MAY_DAY, [FLARE]) + events_file(MAY_DAY + DAY, [FLARE])
    first, _, second, _ = read(joined)
    assert second["peak"][0] - first["peak"][0] == DAY
    with pytest.raises(DataError, match="several dates"):
        parse_events(joined)


def test_no_other_recording_is_taken_for_a_report(real_data):
    files = [it for it in (real_data / "wire").glob("*/*") if recognise(it.read_bytes())]
    assert {it.parent.name for it in files} == {"text", "ncei"}
    assert len(files) == 8


@settings(max_examples=150)
@given(st.sampled_from(BUILT), st.integers(0, 300), st.integers(0, 20), st.binary(max_size=6))
def test_damage_gives_rows_or_a_reason(body, place, length, junk):
    body = body[:place] + junk + body[place + length :]
    with suppress(DataError):
        assert all(rows["time"].gt(0).all() for rows in (read(body) if recognise(body) else []))
