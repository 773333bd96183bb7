"""Recordings where there are any. Rows written out here are built, not recorded."""

import json

import numpy as np
import pandas as pd
import pytest

from flared.domain.errors import DataError
from flared.domain.region_numbers import noaa_number
from flared.domain.tables import REGIONS
from flared.domain.targets import FlareClass
from flared.domain.times import parse_time
from flared.sources.files.reading import read_files
from flared.sources.swpc.parsers import (
    parse_events,
    parse_flares,
    parse_flux,
    parse_probabilities,
    parse_regions,
)

PARSERS = [parse_flux, parse_flares, parse_events, parse_regions, parse_probabilities]


def built(*rows):
    return json.dumps(rows).encode()


def minute(number, **changes):
    row = {"time_tag": f"2026-04-20T00:{number:02}:00Z", "satellite": 18, "energy": "0.1-0.8nm"}
    return {**row, "flux": 1e-6, **changes}


@pytest.mark.parametrize(
    ("name", "minutes", "satellite", "newest", "last_flux", "most"),
    [
        ("1-day_2022-04-26", 1438, 16, "2022-04-26T01:59", 1.22204e-6, 1.25325e-5),
        ("6-hour_2023-05-30_zeros", 358 - 17, 16, "2023-05-30T18:12", 1.61395e-6, 1.48940e-5),
        ("6-hour_2023-08-31", 358, 16, "2023-08-31T05:16", 1.33014e-6, 3.00537e-6),
        ("6-hour_2024-05-13", 358, 18, "2024-05-13T20:33", 4.68052e-6, 1.08621e-5),
        ("6-hour_2026-07-06", 358, 18, "2026-07-06T09:09", 3.74519e-6, 7.25923e-6),
    ],
)
def test_recorded_flux(wire, name, minutes, satellite, newest, last_flux, most):
    parsed = parse_flux(wire(f"swpc/xrays-{name}.json"))
    rows = parsed.rows
    assert (len(rows), parsed.skipped, set(rows["satellite"])) == (minutes, 0, {satellite})
    assert rows["time"].iloc[-1] == parse_time(newest)
    assert [rows["long"].iloc[-1], rows["long"].max()] == pytest.approx([last_flux, most], rel=1e-6)
    assert (rows["short"] > 0).all()
    assert (rows["short"] < rows["long"]).all()


def test_the_recording_that_was_cut_short_is_refused(wire):
    with pytest.raises(DataError, match="not whole JSON"):
        parse_flux(wire("swpc/xrays-7-day_2024-05-13_truncated.json"))


def test_order_and_nul_padding_change_nothing(wire):
    body = wire("swpc/xrays-6-hour_2026-07-06.json")
    backwards = built(*json.loads(body)[::-1]) + b"\0" * 100
    pd.testing.assert_frame_equal(parse_flux(backwards).rows, parse_flux(body).rows)


def test_dropouts_are_neither_records_nor_malformed():
    dropouts = [minute(n, flux=it) for n, it in enumerate([0.0, None, -99999.0], start=1)]
    parsed = parse_flux(built(minute(0), minute(0, energy="0.05-0.4nm", flux=0.0), *dropouts))
    assert parsed.rows["long"].tolist() == [1e-6]
    assert parsed.rows["short"].isna().all()
    assert (parsed.skipped, max(parsed.stamps)) == (0, parse_time("2026-04-20T00:03"))


@pytest.mark.parametrize(
    "bad",
    [
        minute(9, flux="high"),
        minute(9, flux=1e30),
        minute(9, time_tag=None),
        minute(9, time_tag="0001-01-01T00:00:00Z"),
        minute(9, satellite=10**30),
        minute(9, energy="1-8 A"),
        "a stray line",
    ],
)
def test_a_malformed_row_is_counted_and_costs_only_itself(bad):
    parsed = parse_flux(built(minute(0), bad, minute(1)))
    assert (len(parsed.rows), parsed.skipped) == (2, 1)


def test_a_file_without_the_long_band_is_an_error():
    with pytest.raises(DataError, match="long band"):
        parse_flux(built(minute(0, energy="0.05-0.4nm"), minute(0, energy="1-8 A")))


@pytest.mark.parametrize("parse", PARSERS)
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\0\0\0",
        b"<html>Maintenance</html>",
        b"\xff\xfe\xfd",
        b"[" * 100_000,
        b'{"rows": []}',
        b'[["time_tag", "flux"], ["2026-04-20 00:00:00", "1e-6"]]',
        b'[{"time": "2026-04-20T00:00:00Z", "value": 1e-6}]',
    ],
    ids=lambda body: repr(body[:16]),
)
def test_a_broken_or_reshaped_body_is_an_error_and_never_an_empty_list(parse, body):
    with pytest.raises(DataError, match=r"not whole JSON|format has changed"):
        parse(body)


@pytest.mark.parametrize(
    ("name", "count", "largest"),
    [
        (
            "2026-07-03",
            78,
            ("2026-06-30T20:34", "2026-06-30T20:50", "2026-06-30T21:00", 1.10948e-4),
        ),
        (
            "2026-04_reindented",
            73,
            ("2026-04-24T08:01", "2026-04-24T08:13", "2026-04-24T08:18", 2.52199e-4),
        ),
    ],
)
def test_recorded_flare_lists(wire, name, count, largest):
    body = wire(f"swpc/xray-flares-7-day_{name}.json")
    rows = parse_flares(body).rows
    assert len(rows) == count
    found = rows.loc[rows["flux"].idxmax(), ["start", "peak", "end", "flux"]].tolist()
    assert found == [*map(parse_time, largest[:3]), largest[3]]
    published = [FlareClass.parse(it["max_class"]) for it in json.loads(body)]
    assert list(map(FlareClass.of_flux, rows["flux"])) == published


def test_recorded_latest_flares(wire):
    ended = parse_flares(wire("swpc/xray-flares-latest_2026-10-29_ended.json"))
    assert ended.rows[["peak", "flux"]].values.tolist() == [
        [parse_time("2026-10-28T12:52"), 6.4682e-7]
    ]
    assert max(ended.stamps) == parse_time("2026-10-29T14:24")
    rising = parse_flares(wire("swpc/xray-flares-latest_2026-10-30_in-progress.json"))
    assert (len(rising.rows), rising.skipped) == (0, 0)
    assert rising.stamps == (parse_time("2026-10-30T13:19"),)


def test_a_flare_needs_a_peak_but_no_end():
    begun = {"begin_time": "2026-04-20T01:00:00Z", "end_time": "Unk", "max_xrlong": None}
    parsed = parse_flares(
        built(
            {**begun, "max_time": None, "max_class": None},
            {**begun, "max_time": "2026-04-20T01:10:00Z", "max_class": "M1.0"},
        )
    )
    assert (parsed.rows["flux"].tolist(), parsed.skipped) == ([1e-5], 0)
    assert parsed.rows["end"].isna().all()


def test_events_give_only_the_regions_of_x_ray_flares():
    event = {"type": "XRA", "max_datetime": "2026-04-20T01:10:00", "region": 4419}
    parsed = parse_events(
        built(
            event,
            {**event, "region": None},
            {**event, "region": 0},
            {**event, "max_datetime": None},
            {**event, "type": "FLA", "max_datetime": "2026-04-20T02:00:00"},
        )
    )
    assert parsed.rows.values.tolist() == [[parse_time("2026-04-20T01:10"), 14419]]
    assert (parsed.skipped, max(parsed.stamps)) == (0, parse_time("2026-04-20T02:00"))


@pytest.mark.parametrize(
    ("number", "date", "whole"),
    [
        (4480, "2026-07-03", 14480),
        (14480, "2026-07-03", 14480),
        (0, "2026-07-03", None),
        (7978, "1996-07-09", 7978),
        (9997, "2002-06-15", 9997),
        (0, "2002-06-15", 10000),
        (0, "2002-06-27", 10000),
        (0, "1998-01-01", None),
        (0, "2011-02-15", None),
        (-1, "2024-05-10", None),
        (0, "2055-01-01", 20000),
        (9999, "2055-01-01", 19999),
        (1, "2055-01-01", 20001),
    ],
)
def test_region_numbers_survive_roll_overs(number, date, whole):
    assert noaa_number(number, parse_time(date)) == whole


@pytest.mark.parametrize(
    ("date", "count", "noaa", "expected"),
    [
        ("2020-12-16", 132, 12793, [-14, -33, 84, 40, 4, 2, "Bxo", "Beta", 0.1, 0.01, 0.01]),
        ("2025-10-24", 373, 14252, [-13, 94, 209, 100, 3, 1, "Hsx", "Alpha", 0.1, 0.01, 0]),
        (
            "2026-07-03",
            258,
            14479,
            [16, 66, 97, 700, 15, 28, "Eki", "Beta-Gamma-Delta", 0.85, 0.35, 0.1],
        ),
    ],
)
def test_recorded_regions(wire, date, count, noaa, expected):
    parsed = parse_regions(wire(f"swpc/solar_regions_{date}.json"))
    assert (len(parsed.rows), parsed.skipped) == (count, 0)
    row = parsed.rows.set_index(["time", "noaa"]).loc[parse_time(f"{date}T23:59:59") + 1, noaa]
    assert row.tolist() == expected


def test_a_region_without_spots_or_position_has_missing_values(wire):
    rows = parse_regions(wire("swpc/solar_regions_2025-10-24.json")).rows
    row = rows.set_index(["time", "noaa"]).loc[parse_time("2025-09-27"), 14233]
    assert row[["latitude", "longitude", "area", "spots"]].isna().all()
    assert row[["mcintosh", "hale"]].tolist() == ["", ""]


def test_recorded_regions_agree_with_the_archived_summaries(wire, real_data):
    live = parse_regions(wire("swpc/solar_regions_2020-12-16.json")).rows.dropna(subset="area")
    archived = read_files([real_data / "archive" / "regions.parquet"])[0].records[0].rows
    both = live.merge(archived, on=list(REGIONS.key))
    assert len(both) > 60
    for name in ("latitude", "longitude", "area", "mcintosh", "hale"):
        assert np.mean(both[f"{name}_x"] == both[f"{name}_y"]) > 0.9


def test_recorded_probabilities(wire):
    parsed = parse_probabilities(wire("swpc/solar_probabilities_2025-10-24.json"))
    issued = parse_time("2025-10-24T22:00")
    assert parsed.skipped == 0
    assert parsed.rows.tail(3).values.tolist() == [[issued, n, 0.99, 0.1, 0.01] for n in (1, 2, 3)]
