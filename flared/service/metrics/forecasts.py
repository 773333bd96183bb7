"""Probabilities: flared's, and SWPC's to set beside them."""

import math
from collections.abc import Iterator

import pandas as pd
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import Metric

from flared.domain.columns import Columns
from flared.domain.forecasts import Forecasts
from flared.service.current import ranked_outlooks

# Twice the busiest disk. The limit bounds the series if a feed invents regions.
MAX_REGIONS = 64

SWPC_CLASSES = {"p_c": "C1", "p_m": "M1", "p_x": "X1"}


def forecast_metrics(batches: list[Forecasts]) -> Iterator[Metric]:
    disk = Gauge(
        "flared_disk_probability",
        "Probability of a flare of this class or stronger, anywhere on the disk.",
        labels=["model", "class", "window"],
    )
    region = Gauge(
        "flared_region_probability",
        "Probability of a flare of this class or stronger in one region.",
        labels=["model", "harp", "noaa", "class", "window"],
    )
    issued = Gauge(
        "flared_forecast_issued_timestamp_seconds",
        "When the model's current forecast was issued.",
        labels=["model"],
    )
    basis = Gauge(
        "flared_forecast_basis_info",
        "The evidence behind the model's forecast for the disk.",
        labels=["model", "basis"],
    )
    for forecasts in batches:
        model, targets = forecasts.model, forecasts.targets
        names = {it: str(it) for it in (*targets.classes, *targets.windows)}
        outlooks = ranked_outlooks(forecasts)[: 1 + MAX_REGIONS]
        if outlooks:
            issued.add_metric([model], outlooks[0].issued_at)
        for outlook in outlooks:
            if outlook.scope == "disk":
                family, subject = disk, [model]
                basis.add_metric([model, outlook.basis], 1)
            else:
                noaa = " ".join(map(str, outlook.noaa))
                family, subject = region, [model, str(outlook.harp or ""), noaa]
            for (flare_class, window), probability in outlook.probabilities.items():
                family.add_metric([*subject, names[flare_class], names[window]], probability)
    yield from (disk, region, issued, basis)


def swpc_metrics(days: pd.DataFrame) -> Iterator[Metric]:
    probability = Gauge(
        "flared_swpc_probability",
        "SWPC's own probability for the disk, on the UT day that is days_ahead after today.",
        labels=["class", "days_ahead"],
    )
    for day in Columns.of(days).records():
        for column, flare_class in SWPC_CLASSES.items():
            if not math.isnan(day[column]):
                probability.add_metric([flare_class, str(day["days_ahead"])], day[column])
    yield probability
