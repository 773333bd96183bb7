"""The feeds' health, and the flux itself."""

from collections.abc import Iterator, Mapping

from prometheus_client.core import Metric

from flared.service.metrics.families import Fields, counter, from_fields, gauge
from flared.sources.polling import FeedHealth

_HEALTH: Fields = {
    "newest": (gauge, "newest_timestamp_seconds", "The time of the feed's newest record."),
    "stale_after": (gauge, "stale_after_seconds", "The age at which that record is stale."),
    "last_success": (gauge, "last_success_timestamp_seconds", "When a fetch last worked."),
    "failures": (counter, "failures_total", "Fetches in which something went wrong."),
    "stored": (counter, "stored_records_total", "Records that were new or revised."),
    "future": (counter, "future_records_total", "Records refused for a date in the future."),
    "skipped": (counter, "skipped_records_total", "Records that could not be read."),
}


def source_metrics(feeds: Mapping[str, FeedHealth], now: float) -> Iterator[Metric]:
    yield gauge(
        "flared_source_up",
        "1 if the last fetch went without a fault.",
        "source",
        {name: it.error is None and it.last_success is not None for name, it in feeds.items()},
    )
    yield gauge(
        "flared_source_stale",
        "1 if the feed's newest record is too old, or there is none.",
        "source",
        {name: it.is_stale(now) for name, it in feeds.items()},
    )
    yield from from_fields("source", feeds, _HEALTH)


def flux_metrics(flux: Mapping[str, float]) -> Iterator[Metric]:
    yield gauge(
        "flared_xray_flux_watts_per_square_meter",
        "The newest one-minute GOES flux: long is 0.1-0.8 nm, and short is 0.05-0.4 nm.",
        "band",
        flux,
    )
