"""The log, which gets every message."""

import logging
from collections.abc import Mapping
from typing import Any

from flared.domain.alerts import Alert

log = logging.getLogger("flared.alerts")


class LogSink:
    def __init__(self, options: Mapping[str, Any]) -> None:
        pass

    def send(self, alert: Alert) -> None:
        priority = logging.WARNING if alert.state == "firing" else logging.INFO
        log.log(
            priority,
            "alert: %s %s %s: %s (%s)",
            *(alert.kind, alert.level, alert.state, alert.summary, alert.id),
        )
