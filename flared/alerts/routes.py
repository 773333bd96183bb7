"""From the configuration to named sinks, and calling them safely."""

import hashlib
import json
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from flared.config.alerts import SinkSettings
from flared.config.secrets import filled
from flared.domain.alerts import Alert
from flared.domain.errors import ConfigError
from flared.plugin.registry import Registry
from flared.plugin.sinks import DeliveryError, Sink

_LOG = SinkSettings(type="log", name="log")
_MAX_HUNG_CALLS = 8
# Shorter options are switches and the like, and hiding them would garble ordinary words.
_SHORTEST_SECRET = 6


@dataclass
class Route:
    """A configured sink. ``name`` identifies its queue, and is safe to show."""

    name: str
    settings: SinkSettings
    sink: Sink = field(repr=False)
    secrets: list[str] = field(repr=False)
    _calls: list[threading.Thread] = field(default_factory=list)

    def wants(self, alert: Alert) -> bool:
        return alert.kind in self.settings.kinds and alert.level >= self.settings.min_class

    def call(self, action: Callable[[Any], None], argument: object) -> None:
        """Call the sink under its deadline. Any failure is a ``DeliveryError`` without secrets."""
        self._calls = [it for it in self._calls if it.is_alive()]
        if len(self._calls) >= _MAX_HUNG_CALLS:
            raise DeliveryError(f"{_MAX_HUNG_CALLS} attempts still hang; restart the receiver")
        outcome: Future[DeliveryError | None] = Future()
        # Not an executor: its threads would keep the process from exiting.
        thread = threading.Thread(
            target=lambda: outcome.set_result(self._attempt(action, argument)), daemon=True
        )
        self._calls.append(thread)
        thread.start()
        try:
            error = outcome.result(self.settings.deadline)
        except TimeoutError:
            error = DeliveryError(f"not finished within the deadline of {self.settings.deadline}s")
        if error:
            raise error

    def _attempt(self, action: Callable[[Any], None], argument: object) -> DeliveryError | None:
        try:
            action(argument)
        except DeliveryError as error:
            error.args = (_redacted(str(error), self.secrets),)
            return error
        except BaseException as error:
            return DeliveryError(f"the sink raised {type(error).__name__}")
        return None


def sink_names(sinks: tuple[SinkSettings, ...]) -> list[str]:
    """The names that ``build_routes`` would give, for a caller who lacks the secrets."""
    return [_name(it) for it in (_LOG, *sinks)]


def build_routes(sinks: tuple[SinkSettings, ...], registry: Registry) -> list[Route]:
    """The log, then each configured sink."""
    # Their own logs quote addresses and credentials. flared reports each failure itself.
    for library in ("urllib3", "apprise"):
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)
    routes = [_route(_LOG, registry)]
    for index, settings in enumerate(sinks):
        try:
            if settings.type == _LOG.type:
                raise ConfigError("the log always gets every alert; remove this entry")
            route = _route(settings, registry)
            if any(route.name == it.name for it in routes):
                raise ConfigError("another sink has this name or address; give each its own name")
        except ConfigError as error:
            raise ConfigError(f"alerts.sinks.{index}: {error}") from None
        routes.append(route)
    return routes


def _route(settings: SinkSettings, registry: Registry) -> Route:
    factory = registry.factory("sinks", settings.type)
    secrets: list[str] = []
    options = {key: filled(value, key, secrets) for key, value in settings.options.items()}
    try:
        sink = factory(options)
    except ConfigError as error:
        raise ConfigError(_redacted(str(error), secrets)) from None
    except Exception as error:
        problem = f"the {settings.type} sink raised {type(error).__name__}; check its options"
        raise ConfigError(problem) from None
    return Route(_name(settings), settings, sink, secrets)


def _name(settings: SinkSettings) -> str:
    # Taken before secrets are filled in, so that a queue survives a change of password.
    written = json.dumps(settings.options, sort_keys=True, default=str)
    return settings.name or f"{settings.type}-{hashlib.sha256(written.encode()).hexdigest()[:6]}"


def _redacted(text: str, secrets: list[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return text
