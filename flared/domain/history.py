"""Every revision of every record in a period, with the time that each arrived."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd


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
