"""X-ray flux as it was known."""

from typing import Literal

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints
from flared.domain.arrivals import DELAYS
from flared.domain.tables import FLUX
from flared.domain.times import MINUTE
from flared.snapshot.indexes import Revisions, take

Band = Literal["long", "short"]


def first_satellite(revisions: pd.DataFrame) -> pd.DataFrame:
    """For each minute, only the satellite whose long-band flux arrived first.

    The secondary is fetched only to fill gaps, so it never displaces the primary.
    """
    measured = revisions.dropna(subset="long").sort_values(["time", "received_at"], kind="stable")
    return measured[
        measured["satellite"] == measured.groupby("time")["satellite"].transform("first")
    ]


class FluxIndex:
    def __init__(self, revisions: pd.DataFrame) -> None:
        self._records = first_satellite(revisions)
        self._revisions = Revisions(
            self._records["time"].to_numpy() // MINUTE, self._records["received_at"].to_numpy()
        )

    def means(self, times: Ints, band: Band, steps: int, cadence: int) -> Floats:
        """Shaped (times, steps): means over bins that end with the last one that was due."""
        if self._records.empty:
            return np.full((len(times), steps), np.nan, np.float32)
        per_bin = cadence // MINUTE
        ends = (times - DELAYS[FLUX] + MINUTE) // cadence * per_bin
        rows = self._revisions.rows(ends[:, None] + np.arange(-steps * per_bin, 0), times[:, None])
        flux = take(self._records[band].to_numpy(np.float32), rows).reshape(-1, steps, per_bin)
        counts = (~np.isnan(flux)).sum(axis=2, dtype=np.float32)
        return np.asarray(np.nansum(flux, axis=2) / np.where(counts > 0, counts, np.nan))
