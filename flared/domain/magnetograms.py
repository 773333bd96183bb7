"""Images of a region's magnetic field, and a model's need for them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from flared.domain.arrays import Floats
from flared.domain.sharp import CADENCE, USABLE_LONGITUDE
from flared.domain.times import DAY, HOUR

# As JSOC names them. In local axes, x (west) is Bp, y (north) is -Bt and z (up) is Br.
Segment = Literal["Br", "Bp", "Bt", "magnetogram", "bitmap", "conf_disambig"]
SEGMENTS: tuple[Segment, ...] = get_args(Segment)
VECTOR: tuple[Segment, ...] = ("Br", "Bp", "Bt")
LINE_OF_SIGHT: Segment = "magnetogram"

CENTIMETRES_PER_MEGAMETRE = 1e8
MEGAMETRES_PER_DEGREE = math.radians(696.0)
SHARP_PIXEL_SIZE = 0.03 * MEGAMETRES_PER_DEGREE
# Images are up to 79 minutes late, and an eclipse adds up to 72.
MAX_IMAGE_AGE = 3 * HOUR


@dataclass(frozen=True)
class Frame:
    """One region at one time. Row 0 is south, column 0 is east, and what is unknown is NaN.

    Attributes:
        segments: Images of one shape. Fields are in gauss.
        pixel_size: In megametres on the Sun.
        harp: 0 if it is not known, as ``noaa`` is then empty.
        longitude: Degrees west of the central meridian.
    """

    segments: Mapping[Segment, Floats]
    pixel_size: float = SHARP_PIXEL_SIZE
    time: int | None = None
    nrt: bool = False
    harp: int = 0
    noaa: str = ""
    latitude: float = math.nan
    longitude: float = math.nan


# Oldest first, with None for a missing frame. The last is never missing.
Frames = Sequence[Frame | None]


@dataclass(frozen=True)
class ImageNeed:
    """The images that a model reads. The daemon fetches no others.

    Attributes:
        frames: How many of each region, ``cadence`` seconds apart.
        regions: How many regions it answers for, from the riskiest down.
        max_longitude: It abstains further from the central meridian than this.
        seconds: How long one region may take, on top of the model's deadline.
    """

    segments: tuple[Segment, ...]
    frames: int = 1
    cadence: int = CADENCE
    regions: int = 10
    max_longitude: float = USABLE_LONGITUDE
    seconds: int = 0

    def __post_init__(self) -> None:
        if not self.segments or min(self.frames, self.regions) < 1:
            raise ValueError("ask for at least one segment, frame and region")
        if self.cadence < CADENCE or self.cadence % CADENCE:
            raise ValueError("the cadence of images must be a multiple of 12m")
        if (self.frames - 1) * self.cadence > 2 * DAY:
            raise ValueError("a region's frames can span two days at most")

    def is_recent(self, time: int, issued_at: int) -> bool:
        """Whether a frame can be the newest of a forecast."""
        return issued_at - time <= MAX_IMAGE_AGE + self.cadence
