"""X-ray flux as it was known."""

from typing import Literal

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints
from flared.domain.arrivals import DELAYS
from flared.domain.columns import Columns
from flared.domain.tables import FLUX
from flared.domain.times import MINUTE
from flared.snapshot.indexes import Revisions, run_starts, take

Band = Literal["long", "short"]

_CHOICE = "time", "received_at", "satellite", "long"


def first_satellite(revisions: pd.DataFrame) -> pd.DataFrame:
    """For each minute, only the satellite whose long-band flux arrived first.

    The secondary is fetched only to fill gaps, so it never displaces the primary.
    """
    return revisions.take(_first_satellite(Columns.of(revisions, *_CHOICE)))


def _first_satellite(revisions: Columns) -> Ints:
    rows = np.lexsort((revisions["received_at"], revisions["time"]))
    rows = rows[~np.isnan(revisions["long"][rows])]
    satellite, starts = revisions["satellite"][rows], run_starts(revisions["time"][rows])
    return rows[satellite == satellite[starts][np.cumsum(starts) - 1]]


class FluxIndex:
    def __init__(self, revisions: pd.DataFrame) -> None:
        records = Columns.of(revisions, *_CHOICE, "short")
        self._records = records = records.rows(_first_satellite(records))
        self._revisions = Revisions(records["time"] // MINUTE, records["received_at"])

    def means(self, times: Ints, band: Band, steps: int, cadence: int) -> Floats:
        """Shaped (times, steps): means over bins that end with the last one that was due."""
        if not self._records.size:
            return np.full((len(times), steps), np.nan, np.float32)
        per_bin = cadence // MINUTE
        ends = (times - DELAYS[FLUX] + MINUTE) // cadence * per_bin
        rows = self._revisions.rows(ends[:, None] + np.arange(-steps * per_bin, 0), times[:, None])
        flux = take(self._records[band].astype(np.float32), rows).reshape(-1, steps, per_bin)
        counts = (~np.isnan(flux)).sum(axis=2, dtype=np.float32)
        return np.asarray(np.nansum(flux, axis=2) / np.where(counts > 0, counts, np.nan))
