"""The HTTP server."""

import errno
import threading
from wsgiref.types import WSGIApplication

from waitress.server import MultiSocketServer, create_server

from flared.config.fields import Address
from flared.domain.errors import ConfigError

_MAX_REQUEST_BYTES = 16 * 1024
_IDLE_SECONDS = 30


def answer(app: WSGIApplication, address: Address) -> Address:
    """Serve in the background for the rest of the process's life. Returns the address taken."""
    try:
        server = create_server(
            app,
            listen=str(address),
            ident="flared",
            channel_timeout=_IDLE_SECONDS,
            max_request_header_size=_MAX_REQUEST_BYTES,
            max_request_body_size=_MAX_REQUEST_BYTES,
            asyncore_use_poll=True,
        )
    except (OSError, ValueError) as error:
        raise ConfigError(f"http.listen: '{address}': {_problem(error)}.") from None
    threading.Thread(target=server.run, name="http", daemon=True).start()
    # A name such as localhost may stand for several addresses.
    host, port = (
        server.effective_listen[0]
        if isinstance(server, MultiSocketServer)
        else server.getsockname()
    )
    return Address(host, int(port))


def _problem(error: OSError | ValueError) -> str:
    if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
        return "the port is in use. Stop the program that holds it, or choose another port"
    reason = error.strerror if isinstance(error, OSError) else "the host is unknown"
    return f"{reason}. Use an address of this machine, with a port above 1023"
