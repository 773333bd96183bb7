"""A server on a free loopback port, for the length of a ``with``."""

import threading
from http.server import ThreadingHTTPServer


class LoopbackServer:
    """``_closing`` is set on leaving, for handlers that hang or drip to wait on."""

    def __init__(self, handler, path):
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}{path}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
