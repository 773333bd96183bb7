"""The ``alerts`` section."""

from typing import Any

from flared.config.fields import Section


class AlertSettings(Section):
    sinks: tuple[dict[str, Any], ...] = ()
