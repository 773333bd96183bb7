"""What a worker may use."""

import json
import os
import re
from dataclasses import dataclass
from typing import Self

from flared.config.settings import ModelSettings, Settings

_FOR_THE_DAEMON = ("FLARED_ALERTS", "CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET", "WATCHDOG_")


@dataclass(frozen=True)
class Limits:
    """Deadlines are seconds, and memory is resident bytes, with the worker's children.

    Attributes:
        hidden: Environment variables that the worker does not get.
    """

    deadline: int
    memory: int | None
    hidden: tuple[str, ...] = ()
    niceness: int = 0

    @classmethod
    def of(cls, name: str, settings: Settings) -> Self:
        """The limits under ``models.<name>``, with the sinks' secrets hidden."""
        own = settings.models.get(name, ModelSettings())
        sinks = json.dumps([it.options for it in settings.alerts.sinks], default=str)
        hidden = [
            it
            for it in os.environ
            if re.match("|".join(_FOR_THE_DAEMON), it, re.IGNORECASE) or f"${{{it}}}" in sinks
        ]
        return cls(own.deadline, own.memory, tuple(hidden))

    @property
    def load_deadline(self) -> int:
        """A short deadline for answers still leaves time to import."""
        return max(self.deadline, ModelSettings().deadline)
