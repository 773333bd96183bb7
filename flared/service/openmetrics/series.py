"""Past values as frames of labels, with a ``time`` and a ``value``."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from prometheus_client.core import Metric

from flared.domain.tables import FLUX, SWPC_FORECASTS
from flared.domain.targets import Window
from flared.domain.times import DAY, MINUTE
from flared.service.metrics.feeds import flux_metrics
from flared.service.metrics.forecasts import SWPC_CLASSES, forecast_metrics, swpc_metrics
from flared.snapshot.flux import first_satellite
from flared.store.observations import ObservationStore

# SWPC's daily figures are repeated this often, so that they draw as lines.
_SWPC_STEP = 15 * MINUTE


class History(NamedTuple):
    """``family`` is the live metric, without samples: it gives the name and the meaning."""

    family: Metric
    points: pd.DataFrame


def forecast_history(rows: pa.Table, **labels: str) -> Iterator[History]:
    """From forecast rows whose times are Unix seconds."""
    disk, region, *_ = forecast_metrics([])
    frame = rows.to_pandas(strings_to_categorical=True)
    spans = pd.MultiIndex.from_arrays([frame[it] - frame["issued_at"] for it in ("start", "end")])
    index, distinct = spans.factorize()
    frame = frame.assign(
        window=pd.Categorical.from_codes(index, pd.Index([str(Window(*it)) for it in distinct])),
        harp=frame["harp"].astype("Int64"),
        time=frame["issued_at"],
        value=frame["probability"],
        **labels,
    )
    common = ["class", "window", *labels, "time", "value"]
    yield History(disk, frame.loc[frame["scope"] == "disk", ["model", *common]])
    yield History(region, frame.loc[frame["scope"] == "region", ["model", "harp", "noaa", *common]])


def flux_history(store: ObservationStore, first: int, last: int) -> History:
    [family] = flux_metrics({})
    minutes = first_satellite(store.read(FLUX, first, last))
    return History(family, minutes.melt("time", ["long", "short"], "band"))


def swpc_history(store: ObservationStore, first: int, last: int) -> History:
    """At each step, SWPC's newest word on that UT day and the next ones."""
    [family] = swpc_metrics(pd.DataFrame())
    issued = store.read(SWPC_FORECASTS, first - 4 * DAY, last)
    issued = issued.assign(day=issued["time"] // DAY + issued["lead_day"]).drop(columns="time")
    steps = pd.DataFrame({"time": np.arange(first + -first % _SWPC_STEP, last + 1, _SWPC_STEP)})
    known = steps.merge(issued, "cross")
    known["days_ahead"] = known["day"] - known["time"] // DAY
    known = known[(known["received_at"] <= known["time"]) & (known["days_ahead"] >= 0)]
    newest = known.drop_duplicates(["time", "day"], keep="last").rename(columns=SWPC_CLASSES)
    return History(family, newest.melt(["days_ahead", "time"], [*SWPC_CLASSES.values()], "class"))
