"""Places on the Sun, as seen from Earth."""

import re
from dataclasses import dataclass
from typing import Self

from flared.domain.times import DAY

# The Carrington rate as seen from Earth. Differential rotation adds under a degree a day.
DEGREES_PER_SECOND = 360 / (27.2753 * DAY)


@dataclass(frozen=True)
class Position:
    """Degrees north of the equator and west of the central meridian, at a time if that is known."""

    latitude: float
    longitude: float
    time: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        degrees = r"\s*(\d+(?:\.\d+)?)\s*"
        found = re.fullmatch(f"([NS]){degrees}([EW]){degrees}", text.strip().upper())
        if not found or max(float(found[2]), float(found[4])) > 90:
            raise ValueError("write a position on the disk as SWPC does, such as N14W05")
        north, west = (1 if it in "NW" else -1 for it in found.group(1, 3))
        return cls(north * float(found[2]), west * float(found[4]))

    def longitude_at(self, time: int | None) -> float:
        return self.longitude + (
            DEGREES_PER_SECOND * (time - self.time) if time and self.time else 0
        )
