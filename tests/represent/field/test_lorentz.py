import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from flared.domain.magnetograms import Frame
from flared.represent.field.lorentz import KEYWORDS, SEGMENTS, lorentz_parameters, strong_field


@pytest.fixture(scope="module")
def harp_377(sharp):
    return sharp("377.20110215_020000", SEGMENTS)


@pytest.fixture(scope="module")
def swansf(real_data):
    files = sorted((real_data / "swansf").glob("*.csv"))
    return pd.concat(pd.read_csv(it, sep="\t") for it in files).dropna(subset=list(KEYWORDS))


def pixels(**columns):
    return Frame({name: np.array([row], np.float32) for name, row in columns.items()}, 2.0)


def test_only_known_confident_pixels_in_the_patch_count():
    frame = pixels(
        Br=[3, 900, 900, 900, 900],
        Bp=[1, 900, 900, math.nan, 900],
        Bt=[2, 900, 900, 900, 900],
        bitmap=[33, 2, 34, 34, math.nan],
        conf_disambig=[90, 90, 60, 90, 90],
    )
    assert lorentz_parameters(frame) == pytest.approx(
        {"TOTBSQ": 14, "TOTFX": -12e16, "TOTFY": -24e16, "TOTFZ": -16e16}
        | {"EPSX": 3 / 14, "EPSY": 6 / 14, "EPSZ": -4 / 14}
    )


def test_an_empty_patch_has_missing_values_and_not_zeros():
    found = lorentz_parameters(pixels(Br=[9], Bp=[9], Bt=[9], bitmap=[1], conf_disambig=[90]))
    assert tuple(found) == KEYWORDS
    assert np.isnan(list(found.values())).all()


def test_the_mask_and_the_pixel_give_jsocs_own_count_and_flux(harp_377):
    mask = strong_field(harp_377)
    flux = np.abs(harp_377.segments["Br"][mask]).sum() * (harp_377.pixel_size * 1e8) ** 2
    assert mask.sum() == 45_703
    assert flux == pytest.approx(2.71476e22, rel=1e-4)


def test_harp_377_is_within_swansfs_ranges(harp_377, swansf):
    found = lorentz_parameters(harp_377)
    for name in KEYWORDS:
        assert swansf[name].min() < found[name] < swansf[name].max(), name
    field_strength = swansf.TOTBSQ / swansf.USFLUX
    assert field_strength.min() < found["TOTBSQ"] / 2.71476e22 < field_strength.max()


@pytest.mark.parametrize("axis", "XYZ")
def test_each_force_has_swansfs_unit_and_sign(harp_377, swansf, axis):
    def factor(row):
        return row[f"TOTF{axis}"] / row[f"EPS{axis}"] / row["TOTBSQ"]

    np.testing.assert_allclose(factor(swansf), factor(lorentz_parameters(harp_377)), rtol=1e-4)


@pytest.mark.parametrize(
    "record",
    [
        "377.20110215_020000",
        "2491.20130217_150000",
        "6060.20151030_000000",
        "7115.20170901_220000",
        "7115.20170906_120000",
    ],
)
def test_the_horizontal_signs_follow_position_on_the_disk_as_swansfs_do(sharp, swansf, record):
    """The viewing angle biases EPSX and EPSY, which shows the way that SWAN-SF's axes point."""
    frame = sharp(record)
    strong = np.linalg.norm(list(frame.segments.values()), axis=0) > 250
    masks = {"bitmap": 33.0 * strong, "conf_disambig": 90.0 * strong}
    found = lorentz_parameters(replace(frame, segments={**frame.segments, **masks}))
    for name, axis, position in ("EPSX", "LON", frame.longitude), ("EPSY", "LAT", frame.latitude):
        trend = swansf[name].corr(swansf[f"{axis}_MIN"] + swansf[f"{axis}_MAX"])
        assert abs(trend) > 0.6
        assert np.sign(found[name]) == np.sign(trend * position)
