"""A loopback receiver of JSON posts."""

import json
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

from tests.support.loopback import LoopbackServer

HANG = "hang"
DRIP = "drip"


def eventually(condition, timeout=60):
    """Wait until ``condition()`` is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout}s"
        time.sleep(0.02)
    return value


class Webhook(LoopbackServer):
    """Use it in a ``with``. ``attempts`` has every post, and ``messages`` those that it took.

    ``answer`` is a status, ``HANG`` or ``DRIP``, or a function from the message to one of them.
    """

    def __init__(self, answer=200):
        self.answer = answer
        self.attempts = []
        self.messages = []
        self.headers = []
        super().__init__(self._handler(), "/hook")

    def matching(self, fields):
        return [it for it in self.messages if fields.items() <= it.items()]

    def wait_for(self, fields, count=1, timeout=60):
        """The messages with these fields, once there are ``count`` of them."""
        eventually(lambda: len(self.matching(fields)) >= count, timeout)
        return self.matching(fields)

    def _handler(self):
        webhook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                answer = webhook.answer(message) if callable(webhook.answer) else webhook.answer
                webhook.headers.append(self.headers)
                webhook.attempts.append(message)
                if answer == HANG:
                    webhook._closing.wait()
                elif answer == DRIP:
                    self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                    with suppress(ConnectionError):
                        while not webhook._closing.wait(0.1):
                            self.wfile.write(b".")
                else:
                    if answer < 300:
                        webhook.messages.append(message)
                    self.send_response(answer)
                    self.send_header("Location", f"{webhook.url}/moved")
                    self.send_header("Content-Length", "0")
                    self.end_headers()

            def log_message(self, *arguments):
                pass

        return Handler
