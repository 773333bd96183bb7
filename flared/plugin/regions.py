"""One region at one issue time, as plain values: what a ``RegionModel`` is asked about."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from flared.domain.sharp import KEYWORDS
from flared.domain.times import DAY
from flared.snapshot.snapshot import Snapshot

FLARE_MEMORY = 3 * DAY
_LEAST_COVERAGE = 0.9

_Entry = TypeVar("_Entry")


@dataclass(frozen=True)
class SpotGroup:
    """A sunspot group, from SWPC's newest daily summary.

    Attributes:
        mcintosh: As ``Dkc``.
        hale: As ``Beta-Gamma-Delta``.
        area: In millionths of the hemisphere.
    """

    noaa: int
    mcintosh: str | None
    hale: str | None
    area: float
    spots: int | None


@dataclass(frozen=True)
class Flare:
    """``flux`` is its peak in W/m² on the true scale, and ``age`` the seconds since then."""

    flux: float
    age: int


@dataclass(frozen=True)
class Region:
    """What was known of a region at ``issued_at`` (Unix seconds). What is unknown is None.

    Attributes:
        harp: The number of its SHARP patch.
        noaa: Its five-digit NOAA numbers, if it has any yet.
        latitude: Degrees north.
        longitude: Degrees west of the central meridian.
        sharp: The keywords of its newest usable SHARP record, such as ``USFLUX``, in JSOC's units.
            One that is missing is left out, so use ``get``.
        sharp_age: The seconds since that record, up to two days.
        sunspots: A group for each of its numbers that has spots.
        flares: Those of the last three days, oldest first; None if the list has a gap there.
    """

    issued_at: int
    harp: int | None = None
    noaa: tuple[int, ...] = ()
    latitude: float | None = None
    longitude: float | None = None
    sharp: Mapping[str, float] = field(default_factory=dict)
    sharp_age: float | None = None
    sunspots: tuple[SpotGroup, ...] = ()
    flares: tuple[Flare, ...] | None = None


def regions_of(snapshot: Snapshot) -> list[Region]:
    """In the order of ``snapshot.regions``."""
    keywords, ages = snapshot.sharp(KEYWORDS)[:, :, 0].tolist(), snapshot.sharp_age().tolist()
    groups = _by_region(snapshot.region_summaries(), _spot_group)
    flares = _by_region(
        snapshot.region_flares(FLARE_MEMORY).sort_values("age", ascending=False),
        lambda it: Flare(it.flux, int(it.age)),
    )
    coverage = snapshot.flare_coverage([FLARE_MEMORY])[snapshot.region_issues, 0]
    samples: list[Any] = list(snapshot.regions.itertuples())
    return [
        Region(
            issued_at=it.issued_at,
            harp=it.harp or None,
            noaa=tuple(map(int, it.noaa.split())),
            latitude=_known(it.latitude),
            longitude=_known(it.longitude),
            sharp={k: v for k, v in zip(KEYWORDS, keywords[row], strict=True) if math.isfinite(v)},
            sharp_age=_known(ages[row]),
            sunspots=tuple(groups[row]),
            flares=tuple(flares[row]) if coverage[row] >= _LEAST_COVERAGE * FLARE_MEMORY else None,
        )
        for row, it in enumerate(samples)
    ]


def _by_region(frame: pd.DataFrame, make: Callable[[Any], _Entry]) -> dict[Any, list[_Entry]]:
    entries = defaultdict(list)
    for row in frame.itertuples():
        entries[row.sample].append(make(row))
    return entries


def _spot_group(entry: Any) -> SpotGroup:
    spots = None if math.isnan(entry.spots) else int(entry.spots)
    return SpotGroup(entry.noaa, entry.mcintosh or None, entry.hale or None, entry.area, spots)


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value
