"""The Sun as seen from the Earth: a circle of radius 100, with north up and east to the left."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from flared.domain.arrays import Floats
from flared.domain.times import DAY, parse_time
from flared.service.page.regions import Region

RADIUS = 100
MAX_LABELS = 10

_J2000 = parse_time("2000-01-01T12:00Z")
_LETTER_WIDTH, _LINE_HEIGHT, _SPACE = 4.2, 7.5, 1.5


class Box(NamedTuple):
    """A rectangle by its centre and half of each side."""

    x: float
    y: float
    half_width: float
    half_height: float

    def overlaps(self, other: "Box") -> bool:
        return (
            abs(self.x - other.x) < self.half_width + other.half_width
            and abs(self.y - other.y) < self.half_height + other.half_height
        )


@dataclass(frozen=True)
class Mark:
    region: Region
    x: float
    y: float
    radius: float
    label: Box | None = None


@dataclass(frozen=True)
class Disk:
    grid: str
    marks: list[Mark]


def draw_disk(regions: Sequence[Region], time: int) -> Disk:
    """The regions come likeliest first, and the leading ones are labelled where there is room."""
    tilt = axis_tilt(time)
    marks = [
        _mark(it, tilt)
        for it in regions
        if math.isfinite(it.outlook.latitude + it.outlook.longitude)
    ]
    taken = [Box(it.x, it.y, it.radius, it.radius) for it in marks]
    for index, mark in enumerate(marks[:MAX_LABELS]):
        free = (it for it in _label_places(mark) if not any(map(it.overlaps, taken)))
        if label := next(free, None):
            taken.append(label)
            marks[index] = replace(mark, label=label)
    return Disk(" ".join(_grid_lines(tilt)), marks)


def axis_tilt(time: int) -> float:
    """B0, the latitude of the disk's centre, in degrees and good to about 0.1."""
    days = (time - _J2000) / DAY
    anomaly = math.radians(357.529 + 0.98560028 * days)
    longitude = 280.459 + 0.98564736 * days + 1.915 * math.sin(anomaly)
    node = 75.76 + 1.397 * days / 36525
    sine = math.sin(math.radians(longitude - node)) * math.sin(math.radians(7.25))
    return math.degrees(math.asin(sine))


def _project(latitude: ArrayLike, longitude: ArrayLike, tilt: float) -> Floats:
    """Rightwards, downwards and towards the viewer, on a sphere of radius 1."""
    north, west = np.broadcast_arrays(np.radians(latitude), np.radians(longitude))
    up, out = np.sin(north), np.cos(north) * np.cos(west)
    sine, cosine = math.sin(math.radians(tilt)), math.cos(math.radians(tilt))
    return np.array(
        [np.cos(north) * np.sin(west), out * sine - up * cosine, out * cosine + up * sine]
    )


def _mark(region: Region, tilt: float) -> Mark:
    x, y, depth = _project(region.outlook.latitude, region.outlook.longitude, tilt).tolist()
    # A region just behind the limb can still be seen to flare, so it is drawn on the limb.
    scale = RADIUS / (math.hypot(x, y) if depth < 0 else 1)
    return Mark(region, x * scale, y * scale, 1.5 + 7.5 * math.sqrt(region.chance or 0))


def _label_places(mark: Mark) -> Iterator[Box]:
    half_width, half_height = len(mark.region.label) * _LETTER_WIDTH / 2, _LINE_HEIGHT / 2
    poleward = math.copysign(mark.radius + _SPACE + half_height, mark.y)
    inward = math.copysign(mark.radius + _SPACE + half_width, -mark.x)
    steps = (0, poleward), (0, -poleward), (inward, 0), (-inward, 0), (inward, poleward)
    for across, down in (*steps, (inward, -poleward)):
        box = Box(mark.x + across, mark.y + down, half_width, half_height)
        if math.hypot(abs(box.x) + half_width, abs(box.y) + half_height) < RADIUS + _SPACE:
            yield box


def _grid_lines(tilt: float) -> Iterator[str]:
    sweep = np.linspace(-180, 180, 73)
    parallels = [_project(it, sweep, tilt) for it in range(-60, 61, 30)]
    meridians = [_project(sweep[::2] / 2, it, tilt) for it in range(-60, 61, 30)]
    for x, y, depth in parallels + meridians:
        points = RADIUS * np.column_stack([x, y])[depth > -0.02]
        yield "M" + " ".join(f"{across:.1f},{down:.1f}" for across, down in points.tolist())
