"""A limit on the whole duration of HTTP requests."""

import socket
import threading
from contextlib import suppress
from typing import Any

import requests
from requests.adapters import HTTPAdapter


class Deadline(HTTPAdapter):
    """Shuts its sockets when time is up: requests times each read, which a drip never trips."""

    def __init__(self, session: requests.Session, seconds: float) -> None:
        super().__init__()
        self.passed = False
        self._sockets: list[socket.socket] = []
        self._timer = threading.Timer(seconds, self._cut)
        self._timer.daemon = True
        self._timer.start()
        for scheme in ("http://", "https://"):
            session.mount(scheme, self)

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        watch = self._watch

        class Watched(type(pool).ConnectionCls):  # type: ignore[misc]
            def connect(self) -> None:
                super().connect()
                watch(self.sock)

        pool.ConnectionCls = Watched
        return pool

    def close(self) -> None:
        self._timer.cancel()
        super().close()

    def _watch(self, connected: socket.socket) -> None:
        self._sockets.append(connected)
        if self.passed:
            self._cut()

    def _cut(self) -> None:
        self.passed = True
        for connected in self._sockets:
            with suppress(OSError):
                connected.shutdown(socket.SHUT_RDWR)
