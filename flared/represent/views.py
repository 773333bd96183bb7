"""From any instrument's image to a picture at the scale that a model was trained on."""

import math

import numpy as np
from PIL import Image
from pydantic import Field
from scipy.ndimage import gaussian_filter

from flared.config.fields import Section
from flared.domain.arrays import Floats

# Scales closer than this differ only by the Earth's distance from the Sun.
_SAME_SCALE = 0.02


class View(Section):
    """A square about the middle of an image.

    Attributes:
        size: Pixels on a side.
        pixel_size: In megametres on the Sun.
        clip: The field saturates at this many gauss, before any averaging.
        blur: The width in pixels of a Gaussian that stands for the training instrument's
            resolution. Only finer images get it.
    """

    size: int = Field(ge=8, le=4096)
    pixel_size: float = Field(gt=0, allow_inf_nan=False)
    clip: float = Field(gt=0)
    blur: float = Field(0, ge=0, le=16)

    def picture(self, values: Floats, pixel_size: float) -> Floats:
        """In gauss, with row 0 north. What the image does not show is 0."""
        field = np.nan_to_num(values).clip(-self.clip, self.clip).astype(np.float32)
        ratio = self.pixel_size / pixel_size
        ratio = 1 if math.isclose(ratio, 1, rel_tol=_SAME_SCALE) else ratio
        side = round(self.size * ratio)
        left, top = ((it - side) // 2 for it in reversed(field.shape))
        square = Image.fromarray(field).crop((left, top, left + side, top + side))
        kernel = Image.Resampling.BOX if ratio >= 1 else Image.Resampling.BILINEAR
        picture = np.asarray(square.resize((self.size, self.size), kernel))
        if self.blur and ratio > 1:
            picture = gaussian_filter(picture, self.blur)
        return picture[::-1].copy()
