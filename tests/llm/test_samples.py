"""Pictures, parameters and prompts."""

import io
from dataclasses import replace

import contourpy
import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError
from scipy.signal import convolve2d

from flared.domain.magnetograms import LINE_OF_SIGHT
from flared.domain.targets import FlareClass
from flared.models.llm import parameters
from flared.models.llm.prompts import STEP_BY_STEP, Prompt
from flared.models.llm.samples import Inputs
from tests.support.images import MAGNETOGRAMS
from tests.support.llm import noise


def test_equation_1():
    field = np.array([-5000, -200, -100, 0, 100, 200, 5000])

    assert parameters.grey_levels(field).tolist() == [0, 0, 64, 128, 191, 255, 255]


def test_a_bipole_has_one_neutral_line_as_long_as_its_border():
    picture = np.full((40, 60), 28, np.uint8)
    picture[:, 30:] = 228

    assert parameters.unsigned_flux(picture) == 40 * 60 * 100
    assert parameters.neutral_line_length(picture) == 40
    assert parameters.neutral_line_fragments(picture) == 1


@pytest.mark.parametrize("level", [0, 128, 255])
def test_one_polarity_or_none_has_no_neutral_line(level):
    assert parameters.neutral_line_length(np.full((30, 30), level, np.uint8)) == 0


@pytest.mark.usefixtures("real_data")
def test_the_neutral_line_is_that_of_traced_contours_on_real_frames():
    sobel = np.outer([1, 2, 1], [1, 0, -1])
    for path in sorted((MAGNETOGRAMS / "jwflare_frames").glob("*.png"))[::5]:
        picture = np.asarray(Image.open(path).convert("L"))
        field = picture - 128.0
        smooth = convolve2d(field, np.ones((10, 10)), "same")
        points = np.concatenate(contourpy.contour_generator(z=smooth).lines(0))
        marked = np.zeros_like(field)
        marked[tuple(points.round().astype(int).T[::-1])] = 1
        weight = marked * np.hypot(*(convolve2d(field, it, "same") for it in (sobel, sobel.T)))

        # A contour that passes midway between two pixels may be given to either.
        expected = pytest.approx((weight >= 0.2 * weight.max()).sum(), abs=2)
        assert parameters.neutral_line_length(picture) == expected


def test_a_missing_frame_is_stated_in_its_place():
    inputs = Inputs(frames=3)

    sample = inputs.asked(inputs.evidence([noise(0), None, noise(1)]), FlareClass.parse("M5"))

    _, first, last = sample.query.split("<image>")
    assert len(sample.images) == 2
    assert first.endswith("(A frame is missing here.)\n")
    picture = np.asarray(Image.open(io.BytesIO(sample.images[1])))
    assert f"Unsigned flux: {parameters.unsigned_flux(picture)}." in last
    assert "class M5 or above" in last


def test_a_finer_instrument_gives_the_same_sample():
    coarse = noise(0)
    field = coarse.segments[LINE_OF_SIGHT].repeat(4, 0).repeat(4, 1)
    fine = replace(coarse, segments={LINE_OF_SIGHT: field}, pixel_size=coarse.pixel_size / 4)

    assert Inputs().evidence([fine]) == Inputs().evidence([coarse])


@pytest.mark.parametrize(
    "change",
    [
        {"instruction": "Look: <image>"},
        {"question": "$flux?"},
        {"parameters": "${length.real}"},
        {"answers": ("A", "A")},
    ],
)
def test_a_prompt_that_cannot_work_is_refused(change):
    with pytest.raises(ValidationError):
        Prompt(**dict(STEP_BY_STEP) | change)
