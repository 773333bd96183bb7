"""The HTTP server."""

import errno
import os
import socket
import threading
from wsgiref.types import WSGIApplication

import waitress

from flared.config.fields import Address
from flared.domain.errors import ConfigError

_MAX_REQUEST_BYTES = 16 * 1024
_IDLE_SECONDS = 30


def bind(address: Address) -> socket.socket:
    """Take the port. Requests wait there until ``answer`` is called."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        problem = (
            "the port is in use. Stop the program that holds it, or choose another port"
            if error.errno == errno.EADDRINUSE
            else f"{_reason(error)}. Use an address of this machine, with a port above 1023"
        )
        raise ConfigError(f"http.listen: '{address}': {problem}.") from None


def answer(app: WSGIApplication, listener: socket.socket) -> Address:
    """Serve in the background for the rest of the process's life, and return the address."""
    server = waitress.create_server(
        app,
        sockets=[listener],
        ident="flared",
        channel_timeout=_IDLE_SECONDS,
        max_request_header_size=_MAX_REQUEST_BYTES,
        max_request_body_size=_MAX_REQUEST_BYTES,
        asyncore_use_poll=True,
    )
    threading.Thread(target=server.run, name="http", daemon=True).start()
    return Address(*listener.getsockname()[:2])


def _reason(error: OSError) -> str:
    return os.strerror(error.errno) if error.errno and error.errno > 0 else "the host is unknown"
