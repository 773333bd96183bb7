"""An object that lives in a process of its own, so that nothing it does can hurt its caller."""

import os
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from flared.plugin.errors import PluginError
from flared.plugin.limits import Limits
from flared.plugin.process import START_SECONDS, Process

# In a worker: the one object that it holds.
_hosted: list[object] = []


class Worker:
    """The process starts on demand, and starts again after it has ended. Threads may share it.

    Args:
        build: Makes the object, in the worker. Its methods must return plain data: to unpickle
            anything else would import the plugin's code here.
        code: The path under which the plugin's own files lie, for error messages.
        linger: Seconds without a call after which the process is ended, to free its memory.
        gate: Held while Python and flared start, which counts towards no deadline of the plugin's.
    """

    def __init__(
        self,
        build: Callable[[], object],
        code: str,
        limits: Limits,
        linger: float | None = None,
        gate: AbstractContextManager[object] | None = None,
    ) -> None:
        self.limits = limits
        self.load_seconds = 0.0
        self._build = build
        self._code = code
        self._linger = linger
        self._gate = gate or nullcontext()
        self._lock = threading.RLock()
        self._process: Process | None = None
        self._timer: threading.Timer | None = None
        self._when_dropped = weakref.finalize(self, lambda: None)
        self._is_built = self._is_closed = False

    def start(self) -> Process:
        """Have the process running, with none of the plugin's code run yet if it is a new one."""
        with self._lock:
            if self._process and not self._process.ended:
                return self._process
            with self._gate:
                if self._is_closed:
                    raise PluginError("was stopped")
                self._process, self._is_built = (process := Process(self.limits)), False
                self._when_dropped.detach()
                self._when_dropped = weakref.finalize(self, process.end)
                if self._is_closed:
                    process.end()
                process.run(partial(_prepare, self._build, self.limits.niceness), START_SECONDS)
            return process

    def call(self, method: str, *arguments: object, deadlines: int | None = 1) -> Any:
        """Call a method, allowing it some number of deadlines. Any failure is a ``PluginError``."""
        with self._lock:
            if self._timer:
                self._timer.cancel()
            try:
                deadline = deadlines and deadlines * self.limits.deadline
                return self._run(self._loaded(), partial(_call, method, arguments), deadline)
            finally:
                if self._linger:
                    self._timer = threading.Timer(self._linger, self.rest)
                    self._timer.daemon = True
                    self._timer.start()

    def rest(self) -> None:
        """End the process, once it is idle, until the next call."""
        with self._lock:
            if self._process:
                self._process.stop()

    def close(self) -> None:
        """End the process for good, even in the middle of a call."""
        self._is_closed = True
        if self._process:
            self._process.stop()

    def _loaded(self) -> Process:
        process, began = self.start(), time.monotonic()
        if not self._is_built:
            try:
                self._run(process, partial(_host, self._build), self.limits.load_deadline)
            except PluginError:
                process.stop()
                raise
            self._is_built, self.load_seconds = True, time.monotonic() - began
        return process

    def _run(self, process: Process, call: Callable[[], Any], deadline: int | None) -> Any:
        outcome = process.run(partial(_guarded, call, self._code), deadline)
        if isinstance(outcome, PluginError):
            raise outcome
        return outcome


def _prepare(build: Callable[[], object], niceness: int) -> None:
    """To receive ``build`` is to import the parts of flared that it needs."""
    os.nice(niceness)


def _guarded(call: Callable[[], Any], code: str) -> Any:
    try:
        return call()
    except BaseException as error:
        return PluginError.of(error, code)


def _host(build: Callable[[], object]) -> None:
    _hosted.append(build())


def _call(method: str, arguments: tuple[object, ...]) -> Any:
    return getattr(_hosted[0], method)(*arguments)
