"""The daemon's own health."""

import platform
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily, Metric

from flared.service.metrics.families import Fields, counter, from_fields, gauge
from flared.service.schedule import Job
from flared.store.folder import database_bytes

_RUNS: Fields = {
    "seconds": (gauge, "duration_seconds", "How long the task's last run took."),
    "runs": (counter, "runs_total", "Finished runs."),
    "failures": (counter, "failures_total", "Failed runs."),
}


def build_metrics(version: str, provider: str, *, simulated: bool) -> Iterator[Metric]:
    build = {"version": version, "python": platform.python_version()}
    yield InfoMetricFamily("flared_build", "The running versions.", build)
    yield InfoMetricFamily("flared_provider", "Where models run.", {"provider": provider})
    yield GaugeMetricFamily("flared_simulated", "1 if the Sun is a simulated one.", simulated)


def model_metrics(errors: Mapping[str, str | None], official: str) -> Iterator[Metric]:
    yield gauge(
        "flared_model_up",
        "0 if the model failed in the last cycle.",
        "model",
        {name: error is None for name, error in errors.items()},
    )
    yield InfoMetricFamily("flared_official_model", "The model that alerts.", {"model": official})


def job_metrics(jobs: list[Job]) -> Iterator[Metric]:
    # Prometheus keeps the label ``job`` for its own scrape jobs.
    working = {it.name: it.error is None for it in jobs}
    yield gauge("flared_task_up", "0 if the task's last run failed.", "task", working)
    yield from from_fields("task", {it.name: it for it in jobs}, _RUNS)


def store_metrics(folder: Path) -> Iterator[Metric]:
    yield GaugeMetricFamily(
        "flared_store_size_bytes", "The database with its write-ahead log.", database_bytes(folder)
    )
    yield GaugeMetricFamily(
        "flared_store_free_bytes", "Space left on its file system.", shutil.disk_usage(folder).free
    )
