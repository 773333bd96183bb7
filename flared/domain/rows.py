"""The forecast row: the one shape in which replay, the command line and the API publish."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from flared.domain.arrays import Ints
from flared.domain.forecasts import Forecasts

ROW_SCHEMA = pa.schema(
    {
        "issued_at": pa.string(),
        "model": pa.string(),
        "scope": pa.string(),
        "harp": pa.int64(),
        "noaa": pa.string(),
        "class": pa.string(),
        "start": pa.string(),
        "end": pa.string(),
        "probability": pa.float64(),
        "basis": pa.string(),
        "drivers": pa.string(),
    }
)


def row_table(forecasts: Forecasts) -> pa.Table:
    """One row for each answered sample, class and window."""
    sample, flare_class, window = np.nonzero(~np.isnan(forecasts.probability))
    samples, targets = forecasts.samples, forecasts.targets
    issued_at = samples["issued_at"].to_numpy()[sample]
    harp = samples["harp"].to_numpy()[sample]

    def text(values: Iterable[str], index: Ints) -> pa.Array:
        return pa.array([value or None for value in values], pa.string()).take(index)

    def described(name: str) -> pa.Array:
        return text(samples[name].tolist(), sample)

    def times(values: Ints) -> pa.Array:
        index, distinct = pd.factorize(values)
        return text(np.datetime_as_string(distinct.astype("M8[s]"), timezone="UTC").tolist(), index)

    columns = {
        "issued_at": times(issued_at),
        "model": text([forecasts.model], np.zeros_like(sample)),
        "scope": described("scope"),
        "harp": pa.array(harp, mask=harp == 0),
        "noaa": described("noaa"),
        "class": text(map(str, targets.classes), flare_class),
        "start": times(issued_at + np.array([it.start for it in targets.windows])[window]),
        "end": times(issued_at + np.array([it.end for it in targets.windows])[window]),
        "probability": forecasts.probability[sample, flare_class, window],
        "basis": described("basis"),
        "drivers": text(map("; ".join, samples["drivers"].tolist()), sample),
    }
    return pa.table(columns, ROW_SCHEMA)


def row_dicts(batches: Iterable[Forecasts]) -> list[dict[str, Any]]:
    """The rows of several models, ready for JSON."""
    return [row for forecasts in batches for row in row_table(forecasts).to_pylist()]
