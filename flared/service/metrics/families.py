"""Metric families from plain values. A value of None gives no series, and never a zero."""

from collections.abc import Mapping
from typing import TypeVar

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

Values = Mapping[str, float | None]
_Family = TypeVar("_Family", GaugeMetricFamily, CounterMetricFamily)


def gauge(name: str, meaning: str, label: str, values: Values) -> GaugeMetricFamily:
    return _filled(GaugeMetricFamily(name, meaning, labels=[label]), values)


def counter(name: str, meaning: str, label: str, values: Values) -> CounterMetricFamily:
    return _filled(CounterMetricFamily(name, meaning, labels=[label]), values)


def _filled(family: _Family, values: Values) -> _Family:
    for label, value in values.items():
        if value is not None:
            family.add_metric([label], value)
    return family
