"""The store's X-ray flux as one regular series, and a label for each of its readings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.arrivals import DELAYS
from flared.domain.errors import DataError
from flared.domain.tables import FLUX
from flared.domain.targets import FlareClass, Targets, Window
from flared.domain.times import DAY, MINUTE
from flared.forecast.batches import snapshots
from flared.train.workshop import Workshop
from flared.verify.outcomes import Outcomes

CADENCE = 5 * MINUTE

Target = Literal["background", "flares"]

_PER_DAY = DAY // CADENCE


@dataclass(frozen=True)
class Series:
    """Five-minute means from ``start`` on, and 1 or 0 for each. Both are NaN where unknown.

    ``bridged`` counts the readings that repeat the last one before a gap.
    """

    start: int
    flux: Floats
    labels: Floats
    bridged: int = 0


def read_series(
    workshop: Workshop, start: int, end: int, target: Target, level: FlareClass, bridge: int
) -> Series:
    """A reading is a 1 if the flux is at the level, or for ``flares`` if such a flare peaks in it.

    A gap's first ``bridge`` seconds repeat the last reading, which looks no further ahead.
    """
    span = workshop.store.span(FLUX)
    start, end = (max(start, span[0]), min(end, span[1] + CADENCE)) if span else (0, 0)
    if start >= end:
        raise DataError("the period has no X-ray flux; import some, or change --from and --to")
    days = np.arange(start // DAY * DAY, end, DAY)
    cell = Targets.of([level], [Window(0, CADENCE)])
    readings, flared = [], []
    advance = workshop.progress("Reading X-ray flux", len(days))
    for snapshot in snapshots(workshop.store, days + DAY + DELAYS[FLUX], advance):
        readings.append(snapshot.flux(_PER_DAY, CADENCE).ravel())
        if target == "flares":
            since = int(snapshot.issue_times[0]) - DAY - DELAYS[FLUX]
            times = since + CADENCE * np.arange(len(readings[-1]))
            disks = pd.DataFrame(
                {"issued_at": times, "scope": "disk", "nrt": 0, "harp": 0, "noaa": ""}
            )
            flared.append(Outcomes(workshop.store, since, int(times[-1])).labels(disks, cell))
    inside = slice(-((days[0] - start) // CADENCE), (end - days[0]) // CADENCE)
    measured = pd.Series(np.concatenate(readings)[inside]).where(lambda it: it > 0)
    flux = (measured.ffill(limit=bridge // CADENCE) if bridge >= CADENCE else measured).to_numpy()
    if target == "flares":
        labels = np.concatenate(flared).ravel()[inside]
    else:
        labels = np.where(np.isnan(flux), np.nan, flux >= np.float32(level.flux))
    bridged = int(np.isfinite(flux).sum() - measured.count())
    return Series(int(days[0] + inside.start * CADENCE), flux, labels, bridged)
