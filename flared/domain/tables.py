"""The kinds of observation, each a data frame with fixed columns.

Every table's key starts with ``time``. Missing numbers are NaN and missing text is empty.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flared.domain.errors import DataError
from flared.domain.sharp import KEYWORDS
from flared.domain.times import DAY, MINUTE

_CLOCK_SKEW = 5 * MINUTE


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of one kind of record.

    Attributes:
        key: Integer columns that identify a record across its revisions.
        values: The other columns, with their types.
        packed: 32-bit float columns that the store keeps as one value.
        lead: How far a record's time may lie after its arrival.
    """

    name: str
    key: tuple[str, ...]
    values: Mapping[str, str]
    packed: tuple[str, ...] = ()
    lead: int = _CLOCK_SKEW

    @property
    def dtypes(self) -> dict[str, str]:
        return {
            **dict.fromkeys(self.key, "int64"),
            **self.values,
            **dict.fromkeys(self.packed, "float32"),
        }

    def conform(self, records: pd.DataFrame) -> pd.DataFrame:
        """The table's columns in order and type; absent values become missing ones."""
        columns: dict[str, Any] = {}
        for name, dtype in self.dtypes.items():
            column = records[name] if name in records else pd.Series(np.nan, records.index)
            if dtype == "int64" and column.isna().any():
                raise DataError(f"every {self.name} record needs a value for {name}")
            if dtype == "object":
                columns[name] = column.astype(object).where(column.notna(), "")
            else:
                columns[name] = column.astype(np.dtype(dtype))
        return pd.DataFrame(columns)


# One-minute means in W/m², stamped at their start. Satellite 0 is an unknown one.
FLUX = Table("flux", ("time", "satellite"), {"short": "float64", "long": "float64"})

# ``nrt`` is 1 in the near-real-time series and 0 in the definitive one; each numbers its own HARPs.
# ``noaa`` holds five-digit numbers, space-separated.
SHARP = Table("sharp", ("time", "nrt", "harp"), {"noaa": "object", "quality": "float64"}, KEYWORDS)

# A flare's ``time`` is its peak as first reported, and stays when ``peak`` is revised.
FLARES = Table(
    "flares", ("time",), {"start": "float64", "peak": "int64", "end": "float64", "flux": "float64"}
)

# Region numbers come later than their flares and from another feed; ``time`` is the flare's.
FLARE_REGIONS = Table("flare_regions", ("time",), {"noaa": "int64"})

# SWPC's daily summary. ``time`` is the midnight at which the position holds; drafts appear up to a
# day before. Longitude is west-positive, area is in millionths of the hemisphere, ``hale`` is
# spelt ``Beta-Gamma-Delta``, and a region without spots has no area.
REGIONS = Table(
    "regions",
    ("time", "noaa"),
    {
        **dict.fromkeys(("latitude", "longitude", "carrington_longitude"), "float64"),
        **dict.fromkeys(("area", "extent", "spots"), "float64"),
        **dict.fromkeys(("mcintosh", "hale"), "object"),
        **dict.fromkeys(("p_c", "p_m", "p_x"), "float64"),
    },
    lead=DAY + _CLOCK_SKEW,
)

# Issued at ``time`` (22:00) for the UT day that starts ``lead_day`` midnights later.
SWPC_FORECASTS = Table(
    "swpc_forecasts",
    ("time", "lead_day"),
    dict.fromkeys(("p_c", "p_m", "p_x"), "float64"),
    lead=DAY,
)

TABLES = (FLUX, SHARP, FLARES, FLARE_REGIONS, REGIONS, SWPC_FORECASTS)


@dataclass(frozen=True)
class Records:
    """Rows of one table, as a source delivers them."""

    table: Table
    rows: pd.DataFrame


@dataclass(frozen=True)
class Coverage:
    """A period in which the flare list is complete, down to a true flux.

    Outside such periods, no row does not mean no flare. Only exported ones have a ``received_at``.
    """

    start: int
    end: int
    min_flux: float = 1e-6
    received_at: int | None = None


# Feeds run minutes behind the Sun, so forecasts take a coverage to last this long past its end.
COVERAGE_GRACE = 30 * MINUTE
