"""The regions that are worth a forecaster's glance."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from flared.domain.columns import Columns
from flared.domain.forecasts import Outlook
from flared.domain.targets import FlareClass, Targets
from flared.service.current import is_notable

_M1 = FlareClass.parse("M1")
_GREEK = {"Alpha": "α", "Beta": "β", "Gamma": "γ", "Delta": "δ"}


@dataclass(frozen=True)
class Region:
    """One region in the first window.

    Attributes:
        chance: Of the ``leading_class``.
        spots: SWPC's classes for each of its sunspot groups, such as ``Ekc βγ``.
    """

    outlook: Outlook
    chances: dict[FlareClass, float | None]
    chance: float | None
    spots: str

    @property
    def label(self) -> str:
        first, *others = self.outlook.noaa or [f"H{self.outlook.harp}"]
        return f"{first}{'+' * bool(others)}"


def leading_class(targets: Targets) -> FlareClass:
    """The class by which regions are ranked and drawn: the nearest to M1."""
    return min(targets.classes, key=lambda it: abs(math.log(it.flux / _M1.flux)))


def notable_regions(
    outlooks: list[Outlook], targets: Targets, summaries: pd.DataFrame
) -> list[Region]:
    """The likeliest first. ``summaries`` are SWPC's, in order of time."""
    entries = Columns.of(summaries, "noaa", "mcintosh", "hale").records()
    latest = {it["noaa"]: _spot_classes(it) for it in entries}
    leading, window, regions = leading_class(targets), targets.windows[0], []
    for outlook in filter(is_notable, outlooks):
        chances = {it: outlook.probabilities.get((it, window)) for it in targets.classes}
        spots = ", ".join(filter(None, map(latest.get, outlook.noaa)))
        regions.append(Region(outlook, chances, chances[leading], spots))
    return sorted(regions, key=lambda it: -(it.chance or 0))


def _spot_classes(summary: dict[Any, Any]) -> str:
    hale = "".join(_GREEK.get(it, it) for it in summary["hale"].split("-"))
    return f"{summary['mcintosh']} {hale}".strip()
