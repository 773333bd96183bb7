"""E-mail and chat, through apprise."""

from collections.abc import Mapping
from typing import Any

import apprise

from flared.config.documents import validate
from flared.config.fields import Section
from flared.domain.alerts import Alert
from flared.domain.errors import ConfigError
from flared.domain.times import format_time
from flared.plugin.sinks import UnexplainedError

_TONES = {
    "info": apprise.NotifyType.INFO,
    "warning": apprise.NotifyType.WARNING,
    "critical": apprise.NotifyType.FAILURE,
}
# Chat services read mentions, links and tags even in plain text. These look alike and do nothing.
_INERT = str.maketrans("<>@", "＜＞＠")


class AppriseOptions(Section):
    url: str


class AppriseSink:
    """One service for each sink, so that a retry repeats nothing to a service that works."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        url = validate(AppriseOptions, options, "this sink", secret=lambda key: True).url
        # flared sets the deadline. apprise's own runs on threads that keep a process from exiting.
        asset = apprise.AppriseAsset(async_mode=False, service_timeout=0)
        service = apprise.Apprise.instantiate(url, asset=asset)
        if service is None:
            raise ConfigError("url: write one apprise address, such as mailtos://user:key@host")
        self._name = str(service.service_name)
        self._apprise = apprise.Apprise(service)

    def send(self, alert: Alert) -> None:
        # The message that announces a missed flare already tells of its end.
        if alert.state == "resolved" and alert.evidence.get("missed"):
            return
        marks = alert.summary.removesuffix(alert.text)
        facts = {"time": format_time(alert.time), **alert.evidence, "id": alert.id}
        lines = [f"{key}: {_words(value)}" for key, value in facts.items() if value]
        result = self._apprise.notify(
            title=f"{marks}flared: {alert.kind} {alert.level} {alert.state}",
            body="\n".join([alert.summary, "", *lines]).translate(_INERT),
            body_format=apprise.NotifyFormat.TEXT,
            notify_type=_TONES["info" if alert.state == "resolved" else alert.severity],
        )
        if not result:
            raise UnexplainedError(f"{self._name} did not take it; try the url with `apprise -vv`")


def _words(value: object) -> str:
    return "; ".join(map(str, value)) if isinstance(value, list) else str(value)
