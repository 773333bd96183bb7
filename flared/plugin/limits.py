"""What a worker may use."""

import json
import os
import re
from dataclasses import dataclass, replace
from typing import Self

from flared.config.settings import ModelSettings, Settings

_FOR_THE_DAEMON = ("FLARED_ALERTS", "CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET", "WATCHDOG_")


@dataclass(frozen=True)
class Limits:
    """Deadlines are seconds, and memory is resident bytes, with the worker's children.

    Attributes:
        hidden: Environment variables that the worker does not get.
        stated: Those of the limits that the configuration gives.
    """

    deadline: int
    memory: int | None
    hidden: tuple[str, ...] = ()
    niceness: int = 0
    stated: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, settings: Settings) -> Self:
        """The limits under ``models.<name>``, with the secrets of sinks and other models hidden."""
        own = settings.models.get(name, ModelSettings())
        others = [it for other, it in settings.models.items() if other != name]
        options = [it.options for it in settings.alerts.sinks] + [it.options for it in others]
        written = json.dumps(options, default=str)
        hidden = [
            it
            for it in os.environ
            if re.match("|".join(_FOR_THE_DAEMON), it, re.IGNORECASE) or f"${{{it}}}" in written
        ]
        stated = tuple(it for it in ("deadline", "memory") if it in own.model_fields_set)
        return cls(own.deadline, own.memory, tuple(hidden), stated=stated)

    def over(self, usual: Self) -> Self:
        """With a model's own usual limits in place of those that are not stated."""
        return replace(usual, hidden=self.hidden, **{it: getattr(self, it) for it in self.stated})

    @property
    def load_deadline(self) -> int:
        """A short deadline for answers still leaves time to import."""
        return max(self.deadline, ModelSettings().deadline)
