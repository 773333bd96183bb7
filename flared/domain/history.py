"""Every revision of every record in a period, with the time that each arrived."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, REGIONS, SHARP


@dataclass(frozen=True)
class History:
    """Frames with their table's columns and ``received_at``, in order of key and arrival.

    It holds the future of any issue time inside it, so models see it only through a snapshot.
    ``coverage`` has the columns ``start``, ``end``, ``min_flux`` and ``received_at``.
    ``images`` is the folder of cached magnetograms.
    """

    flux: pd.DataFrame
    sharp: pd.DataFrame
    flares: pd.DataFrame
    flare_regions: pd.DataFrame
    regions: pd.DataFrame
    coverage: pd.DataFrame
    images: Path | None = None

    @classmethod
    def empty(cls) -> Self:
        nothing = pd.DataFrame()
        tables = {
            it.name: it.conform(nothing).assign(received_at=0, assumed=False)
            for it in (FLUX, SHARP, FLARES, FLARE_REGIONS, REGIONS)
        }
        coverage = nothing.assign(start=0, end=0, min_flux=0.0, received_at=0)
        return cls(**tables, coverage=coverage, images=None)
