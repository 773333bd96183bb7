"""One JSON object for each message."""

from collections.abc import Mapping
from typing import Any

from flared.alerts.sinks.endpoint import Endpoint
from flared.domain.alerts import Alert


class WebhookSink:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._endpoint = Endpoint(options)

    def send(self, alert: Alert) -> None:
        self._endpoint.post(alert.as_json())
