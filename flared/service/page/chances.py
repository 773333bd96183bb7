"""The disk's probabilities, each beside the nearest that SWPC has issued."""

import math
from dataclasses import dataclass

import pandas as pd

from flared.domain.columns import Columns
from flared.domain.forecasts import Outlook
from flared.domain.targets import FlareClass, Targets, Window
from flared.domain.times import DAY
from flared.service.metrics.forecasts import SWPC_CLASSES


@dataclass(frozen=True)
class Chance:
    window: Window
    ours: float | None
    swpc: float | None


def swpc_day(issued_at: int, window: Window) -> int | None:
    """The start of the UT day that holds most of a window, if that is as long as SWPC's."""
    if window.end - window.start != DAY:
        return None
    return (issued_at + window.start + DAY // 2) // DAY * DAY


def disk_chances(
    disk: Outlook, targets: Targets, swpc: pd.DataFrame
) -> dict[FlareClass, list[Chance]]:
    theirs = {
        (FlareClass.parse(name), (day["time"] // DAY + day["lead_day"]) * DAY): day[column]
        for day in Columns.of(swpc).records()
        for column, name in SWPC_CLASSES.items()
        if not math.isnan(day[column])
    }
    return {
        flare_class: [
            Chance(
                window,
                disk.probabilities.get((flare_class, window)),
                theirs.get((flare_class, swpc_day(disk.issued_at, window))),
            )
            for window in targets.windows
        ]
        for flare_class in targets.classes
    }
