import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flared.domain.flare_identity import identify
from flared.domain.scale import true_flux
from flared.domain.tai import tai_to_utc, utc_to_tai
from flared.domain.targets import FlareClass, Targets, Window
from flared.domain.times import format_duration, format_time, parse_duration, parse_time


@pytest.mark.parametrize(
    ("text", "flux", "name"),
    [
        ("C1", 1e-6, "C1"),
        ("m1.43", 1.43e-5, "M1.43"),
        (" X ", 1e-4, "X1"),
        ("X28", 2.8e-3, "X28"),
        ("M5.0", 5e-5, "M5"),
        ("C10", 1e-5, "M1"),
    ],
)
def test_flare_classes(text, flux, name):
    assert FlareClass.parse(text).flux == flux
    assert str(FlareClass.parse(text)) == name


@pytest.mark.parametrize("text", ["", "Z1", "M0", "M-1", "5", "M1,5", "Mnan"])
def test_a_wrong_class_gets_an_example(text):
    with pytest.raises(ValueError, match="such as C1"):
        FlareClass.parse(text)


@pytest.mark.parametrize(("flux", "name"), [(5.7567e-6, "C5.7"), (9.99e-6, "C9.9"), (3e-5, "M3")])
def test_published_classes_are_truncated(flux, name):
    assert str(FlareClass.of_flux(flux)) == name


@pytest.mark.parametrize("text", ["24h", "24h-0h", "1h-1h", "0-24", "-1h-2h"])
def test_wrong_windows(text):
    with pytest.raises(ValueError, match="0h-24h"):
        Window.parse(text)


def test_targets_are_sorted_and_distinct():
    targets = Targets.of(["X1", "c1", "C1.0"], ["1d-2d", "0h-24h"])
    assert [str(it) for it in targets.classes + targets.windows] == [
        "C1",
        "X1",
        "0h-24h",
        "24h-48h",
    ]


@given(st.integers(0, 10**8))
def test_durations_round_trip(seconds):
    assert parse_duration(format_duration(seconds)) == seconds


@pytest.mark.parametrize(
    "text", ["2013-10-28T22:00Z", "2013-10-28 22:00", "2013-10-29T00:00+02:00"]
)
def test_times_are_utc(text):
    assert format_time(parse_time(text)) == "2013-10-28T22:00:00Z"


@pytest.mark.parametrize(
    ("day", "offset"), [("2010-05-01", 34), ("2013-10-28", 35), ("2026-04-16", 37)]
)
def test_tai_runs_ahead_by_the_leap_seconds(day, offset):
    utc = parse_time(day)
    assert utc_to_tai(utc) == utc + offset
    assert tai_to_utc(utc + offset) == utc


def test_class_boundaries_survive_32_bit_floats_and_rescaling():
    assert true_flux(np.float32(1e-5)) == FlareClass.parse("M1").flux
    assert true_flux(np.float32(7e-6), 0.7) == FlareClass.parse("M1").flux
    assert true_flux(np.float32(3.5e-5), 0.7) == FlareClass.parse("M5").flux
    assert np.isnan(true_flux([0, -9999, np.inf])).all()


def test_reports_within_two_minutes_are_one_flare():
    assert identify([940, 1060, 1180, 1240], known=[1000]) == [1000, 1000, 1180, 1180]
