"""Alerts in force, and their delivery."""

from collections.abc import Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily, Metric

from flared.domain.alerts import Kind
from flared.domain.targets import FlareClass
from flared.service.metrics.families import counter, gauge
from flared.store.outbox import SinkHealth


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
    yield gauge(
        "flared_sink_up",
        "0 if the last attempt to deliver failed.",
        "sink",
        {it.name: it.last_error is None for it in sinks},
    )
    yield gauge(
        "flared_sink_pending_messages",
        "Messages that wait for delivery.",
        "sink",
        {it.name: it.pending for it in sinks},
    )
    yield gauge(
        "flared_sink_oldest_pending_timestamp_seconds",
        "When the oldest waiting message was made.",
        "sink",
        {it.name: it.oldest_pending for it in sinks},
    )
    yield gauge(
        "flared_sink_set_aside_messages",
        "Messages that the sink refused for good.",
        "sink",
        {it.name: it.set_aside for it in sinks},
    )
    yield counter(
        "flared_sink_deliveries_total",
        "Messages delivered.",
        "sink",
        {it.name: it.delivered for it in sinks},
    )
    yield counter(
        "flared_sink_failures_total",
        "Failed attempts to deliver.",
        "sink",
        {it.name: it.failed for it in sinks},
    )
