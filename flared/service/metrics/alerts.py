"""Alerts in force, and their delivery."""

from collections.abc import Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily, Metric

from flared.domain.alerts import Kind
from flared.domain.targets import FlareClass
from flared.service.metrics.families import Fields, counter, from_fields, gauge
from flared.store.outbox import SinkHealth

_QUEUE: Fields = {
    "pending": (gauge, "pending_messages", "Messages that wait for delivery."),
    "oldest_pending": (
        gauge,
        "oldest_pending_timestamp_seconds",
        "When the queue's head was made.",
    ),
    "set_aside": (gauge, "set_aside_messages", "Messages that the sink refused for good."),
    "delivered": (counter, "deliveries_total", "Messages delivered."),
    "failed": (counter, "failures_total", "Failed attempts to deliver."),
}


def alert_metrics(active: Mapping[tuple[Kind, FlareClass], int]) -> Iterator[Metric]:
    family = GaugeMetricFamily(
        "flared_alert_active",
        "1 while an alert of this kind stands at this level or a higher one.",
        labels=["kind", "class"],
    )
    for (kind, level), episodes in active.items():
        family.add_metric([kind, str(level)], episodes > 0)
    yield family


def sink_metrics(sinks: list[SinkHealth]) -> Iterator[Metric]:
    working = {it.name: it.last_error is None for it in sinks}
    yield gauge("flared_sink_up", "0 if the last attempt to deliver failed.", "sink", working)
    yield from from_fields("sink", {it.name: it for it in sinks}, _QUEUE)
