"""Which topics a scrape covers."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.metadata import version

from prometheus_client import ProcessCollector
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from flared.service.current import current_flux, current_swpc_forecasts
from flared.service.metrics.alerts import alert_metrics, sink_metrics
from flared.service.metrics.families import gauge
from flared.service.metrics.feeds import flux_metrics, source_metrics
from flared.service.metrics.forecasts import forecast_metrics, swpc_metrics
from flared.service.metrics.service import build_metrics, job_metrics, model_metrics, store_metrics
from flared.service.metrics.verification import drift_metrics, skill_metrics
from flared.service.schedule import Schedule
from flared.service.station import Station
from flared.verify.league import league_table

log = logging.getLogger(__name__)


def collectors(station: Station, schedule: Schedule) -> Collector:
    state, running_version = station.state, version("flared")
    return Topics(
        {
            "forecasts": lambda: forecast_metrics(station.current_forecasts()),
            "swpc": lambda: swpc_metrics(current_swpc_forecasts(state)),
            "flux": lambda: flux_metrics(current_flux(state)),
            "sources": lambda: source_metrics(station.feeds, state.clock()),
            "alerts": lambda: alert_metrics(station.alerter.active()),
            "sinks": lambda: sink_metrics(station.alerter.sink_health()),
            "models": lambda: model_metrics(station.forecaster.errors, station.forecaster.official),
            "skill": lambda: skill_metrics(league_table(state, station.forecaster.official)),
            "drift": lambda: drift_metrics(station.verifier.drift),
            "tasks": lambda: job_metrics(schedule.jobs),
            "store": lambda: store_metrics(state.folder),
            "build": lambda: build_metrics(
                running_version, station.provider, simulated=station.simulated
            ),
            "process": ProcessCollector(registry=None).collect,
        }
    )


class Topics(Collector):
    """A topic that fails loses only its own series: a scrape matters most when things break."""

    def __init__(self, topics: Mapping[str, Callable[[], Iterable[Metric]]]) -> None:
        self._topics = topics

    def collect(self) -> Iterator[Metric]:
        working = dict.fromkeys(self._topics, True)
        for topic, collect in self._topics.items():
            try:
                yield from collect()
            except Exception as error:
                working[topic] = False
                log.error("cannot collect the metrics of %s: %s", topic, error)
        yield gauge("flared_collector_up", "0 if a topic's metrics are missing.", "topic", working)
