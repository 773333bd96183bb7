"""A stand-in for a drop-in sink, which runs in a worker."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from flared.domain.alerts import Alert
from flared.domain.errors import ConfigError
from flared.plugin.dropins import DropIns
from flared.plugin.errors import PluginError, UnknownNameError
from flared.plugin.importing import WorkerRegistry
from flared.plugin.limits import Limits
from flared.plugin.registry import Kind
from flared.plugin.shelf import Build
from flared.plugin.sinks import DeliveryError, RefusedError, RemindedSink
from flared.plugin.worker import Worker

# Longer than the pause between reminders. Other sinks are idle for days, and hold no memory then.
_LINGER_SECONDS = 45
_CHECK_SECONDS = 5


class IsolatedSink:
    """Each call goes to the plugin's newest version. While that is broken, messages wait."""

    def __init__(self, drop_ins: DropIns, name: str, options: Mapping[str, Any]) -> None:
        self._drop_ins, self._name, self._options = drop_ins, name, dict(options)
        self._lock = threading.Lock()
        self._running: tuple[Build, Worker] | None = None
        self._without_reminders: Build | None = None

    def send(self, alert: Alert) -> None:
        self._deliver("send", alert)

    def remind(self, standing: Sequence[Alert]) -> None:
        self._deliver("remind", list(standing))

    def check(self) -> None:
        """Raise if the plugin cannot be set up with these options."""
        self._call("remind", None)

    def _deliver(self, method: str, argument: object) -> None:
        try:
            self._call(method, argument)
        except UnknownNameError:
            raise DeliveryError(f"the plugin that offered {self._name} has been removed") from None
        except PluginError as error:
            if error.was(RefusedError):
                raise RefusedError(str(error)) from None
            if error.lineage and not (error.was(DeliveryError) or error.was(ConfigError)):
                # Any other error's text may hold a secret.
                raise DeliveryError(f"the sink raised {error.lineage[0]}") from None
            raise DeliveryError(str(error)) from None

    def _call(self, method: str, argument: object) -> None:
        build = self._drop_ins.build("sinks", self._name)
        if method == "remind" and build == self._without_reminders:
            return
        worker = self._worker(build)
        if worker.call(method, argument) is False:
            self._without_reminders = build
            worker.rest()

    def _worker(self, build: Build) -> Worker:
        with self._lock:
            if not self._running or self._running[0] != build:
                host = partial(_Host, build, self._name, self._options)
                limits = Limits.of(self._name, self._drop_ins.settings)
                self._running = (
                    build,
                    self._drop_ins.worker(build, host, limits, _LINGER_SECONDS, urgent=True),
                )
            return self._running[1]


def isolated_sink(
    drop_ins: DropIns, kind: Kind, name: str, options: Mapping[str, Any]
) -> IsolatedSink:
    """Wrong options are refused now. Any other fault shows when a delivery is tried."""
    sink, outcome = IsolatedSink(drop_ins, name, options), Future[PluginError | None]()

    def check() -> None:
        try:
            sink.check()
            outcome.set_result(None)
        except PluginError as error:
            outcome.set_result(error)

    threading.Thread(target=check, daemon=True).start()
    with suppress(TimeoutError):
        if (error := outcome.result(_CHECK_SECONDS)) and error.was(ConfigError):
            raise ConfigError(str(error))
    return sink


class _Host:
    def __init__(self, build: Build, name: str, options: dict[str, Any]) -> None:
        self._sink = WorkerRegistry.of(build).factory("sinks", name)(options)
        if not callable(getattr(self._sink, "send", None)):
            raise PluginError("a sink needs a method send(alert)")

    def send(self, alert: Alert) -> None:
        self._sink.send(alert)

    def remind(self, standing: list[Alert] | None) -> bool:
        """Say whether the sink takes reminders, and pass one on if there is one."""
        if isinstance(self._sink, RemindedSink) and standing is not None:
            self._sink.remind(standing)
        return isinstance(self._sink, RemindedSink)
