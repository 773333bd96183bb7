"""Metric families from plain values. A value of None gives no series, and never a zero."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

Values = Mapping[str, float | None]
# For each attribute of a record: ``gauge`` or ``counter``, the end of its name, and its meaning.
Fields = Mapping[str, tuple[Callable[[str, str, str, Values], Metric], str, str]]
_Family = TypeVar("_Family", GaugeMetricFamily, CounterMetricFamily)


def gauge(name: str, meaning: str, label: str, values: Values) -> GaugeMetricFamily:
    return _filled(GaugeMetricFamily(name, meaning, labels=[label]), values)


def counter(name: str, meaning: str, label: str, values: Values) -> CounterMetricFamily:
    return _filled(CounterMetricFamily(name, meaning, labels=[label]), values)


def from_fields(label: str, records: Mapping[str, object], fields: Fields) -> Iterator[Metric]:
    """``flared_<label>_<suffix>`` for each field, with a series for each record."""
    for field, (family, suffix, meaning) in fields.items():
        values = {name: getattr(record, field) for name, record in records.items()}
        yield family(f"flared_{label}_{suffix}", meaning, label, values)


def _filled(family: _Family, values: Values) -> _Family:
    for label, value in values.items():
        if value is not None:
            family.add_metric([label], value)
    return family
