"""Prometheus Alertmanager, through API v2.

Each alert is posted with an end far ahead, so that a restart of flared does not read as an
all-clear. When the alert is over, that end is brought forward.
"""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flared.alerts.sinks.endpoint import Endpoint
from flared.domain.alerts import LIFETIMES, Alert
from flared.domain.times import MINUTE, format_time

_NAMES = {"forecast": "SolarFlareForecast", "observed": "SolarFlareObserved"}

# Long enough for a second daemon that still has the alert to repeat it.
GRACE = 2 * MINUTE
# An alert that ends before its group's next turn notifies nobody. Turns are 5 minutes apart.
SHORTEST_LIFE = 6 * MINUTE
_LONG_AGO = 1


class _Posted(NamedTuple):
    """``start`` is when it was first posted. An older one would cut ``group_wait`` short."""

    alert: Alert
    start: float


class AlertmanagerSink:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._endpoint = Endpoint(options, "/api/v2/alerts")
        self._posted: dict[str, _Posted] = {}

    def send(self, alert: Alert) -> None:
        # A flare that is over is still news; a warning that is over is not.
        if alert.state == "firing" and not (alert.expired and alert.kind == "forecast"):
            self._renew([alert])

    def remind(self, standing: Sequence[Alert]) -> None:
        self._renew(standing)
        if over := self._posted.keys() - map(_identity, standing):
            self._end([self._posted[it] for it in over])
            self._posted = {key: it for key, it in self._posted.items() if key not in over}

    def _renew(self, alerts: Sequence[Alert]) -> None:
        now, items = time.time(), []
        for alert in alerts:
            start = self._posted.get(_identity(alert), _Posted(alert, now)).start
            self._posted[_identity(alert)] = _Posted(alert, start)
            life = SHORTEST_LIFE if alert.test else LIFETIMES[alert.kind]
            items.append(_item(alert, start, now + life))
        self._endpoint.post(items)

    def _end(self, over: Sequence[_Posted]) -> None:
        # Of two ends that are still to come Alertmanager keeps the later, so cancel the first.
        self._endpoint.post([_item(*it, _LONG_AGO) for it in over])
        soonest = time.time() + GRACE
        self._endpoint.post([_item(*it, max(soonest, it.start + SHORTEST_LIFE)) for it in over])


def _identity(alert: Alert) -> str:
    return json.dumps(_labels(alert))


def _labels(alert: Alert) -> dict[str, str]:
    """They hold nothing that depends on when a daemon polls."""
    return {
        "alertname": "FlaredTest" if alert.test else _NAMES[alert.kind],
        "kind": alert.kind,
        "class": str(alert.level),
        "severity": alert.severity,
        "subject": alert.subject,
    }


def _item(alert: Alert, start: float, end: float) -> dict[str, Any]:
    return {
        "labels": _labels(alert),
        "annotations": {
            "summary": alert.summary,
            "time": format_time(alert.time),
            "episode": alert.episode,
            "evidence": json.dumps(dict(alert.evidence)),
        },
        "startsAt": format_time(min(start, end)),
        "endsAt": format_time(end),
    }
