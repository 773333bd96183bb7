"""Prometheus Alertmanager, through API v2.

An alert is repeated while it stands, and then left to lapse after Alertmanager's
``resolve_timeout``. It is never ended outright: of two daemons, the one that is a poll behind would
raise it again, and a flare shorter than ``group_wait`` would notify nobody.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from flared.alerts.sinks.endpoint import Endpoint
from flared.domain.alerts import Alert
from flared.domain.times import format_time

_NAMES = {"forecast": "SolarFlareForecast", "observed": "SolarFlareObserved"}


class AlertmanagerSink:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._endpoint = Endpoint(options, "/api/v2/alerts")

    def send(self, alert: Alert) -> None:
        # A flare that is over is still news; a warning that is over is not.
        if alert.state == "firing" and not (alert.expired and alert.kind == "forecast"):
            self.remind([alert])

    def remind(self, standing: Sequence[Alert]) -> None:
        self._endpoint.post([_item(alert) for alert in standing])


def _item(alert: Alert) -> dict[str, Any]:
    return {
        # Labels are the alert's identity, so they hold nothing that depends on when a daemon polls.
        "labels": {
            "alertname": "FlaredTest" if alert.test else _NAMES[alert.kind],
            "kind": alert.kind,
            "class": str(alert.level),
            "severity": alert.severity,
            "subject": alert.subject,
        },
        "annotations": {
            "summary": alert.summary,
            "time": format_time(alert.time),
            "episode": alert.episode,
            "evidence": json.dumps(dict(alert.evidence)),
        },
    }
