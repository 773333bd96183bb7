"""When imported history is assumed to have arrived, so that research can treat it as live."""

import pandas as pd

from flared.domain.arrays import Ints
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, REGIONS, SHARP, SWPC_FORECASTS, Table
from flared.domain.times import HOUR, MINUTE

DELAYS = {
    FLUX: 4 * MINUTE,
    SHARP: 72 * MINUTE,
    FLARE_REGIONS: 3 * HOUR,
    REGIONS: 30 * MINUTE,
    SWPC_FORECASTS: 0,
}


def assumed_arrival(table: Table, rows: pd.DataFrame) -> Ints:
    if table is FLARES:
        ended = rows["end"].where(rows["end"] >= rows["peak"])
        return (ended + 5 * MINUTE).fillna(rows["peak"] + 30 * MINUTE).to_numpy("int64")
    return (rows["time"] + DELAYS[table]).to_numpy("int64")
