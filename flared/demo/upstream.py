"""SWPC and JSOC on one loopback port, serving any sky as of a clock."""

import gzip
import hashlib
import json
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from flared.demo import jsoc, swpc
from flared.demo.published import Published, Sky
from flared.domain.times import Clock
from flared.sources.jsoc.client import PATH as JSOC_PATH

_SECONDS_TO_STOP = 0.02


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    status: int = HTTPStatus.OK
    headers: Mapping[str, str] = field(default_factory=dict)


class Upstream:
    """A server that runs for the length of a ``with`` block, on a free port named by ``url``."""

    def __init__(self, sky: Sky, clock: Clock) -> None:
        self.sky = sky
        self.clock = clock
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        serve = self._server.serve_forever
        threading.Thread(
            target=serve, args=[_SECONDS_TO_STOP], name="upstream", daemon=True
        ).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def document(self, target: str) -> Any:
        """The JSON value at a path and query, or None if there is none."""
        published, parts = Published(self.sky, int(self.clock())), urlsplit(target)
        if parts.path == JSOC_PATH:
            return jsoc.answer(published, dict(parse_qsl(parts.query)))
        write = swpc.FILES.get(parts.path.removeprefix("/json/"))
        return write(published) if write else None

    def handle(self, request: "Request") -> None:
        request.send_json(self.document(request.path))


class Request(BaseHTTPRequestHandler):
    server: "_Server"

    def do_GET(self) -> None:
        with suppress(ConnectionError):
            self.server.upstream.handle(self)

    def send_json(self, document: Any) -> None:
        if document is None:
            self.send(Reply(status=HTTPStatus.NOT_FOUND))
        else:
            self.send_file(json.dumps(document).encode())

    def send_file(self, body: bytes) -> None:
        """With an ETag, and compressed or as a 304 if the client allows."""
        headers = {
            "Content-Type": "application/json",
            "ETag": f'"{hashlib.sha256(body).hexdigest()}"',
        }
        if self.headers["If-None-Match"] == headers["ETag"]:
            self.send(Reply(b"", HTTPStatus.NOT_MODIFIED, headers))
        elif "gzip" in self.headers.get("Accept-Encoding", ""):
            self.send(
                Reply(gzip.compress(body, 1), headers={**headers, "Content-Encoding": "gzip"})
            )
        else:
            self.send(Reply(body, headers=headers))

    def send(self, reply: Reply) -> None:
        self.send_response(reply.status)
        for name, value in {"Content-Length": str(len(reply.body)), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *_: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    # Every feed connects at once when a daemon starts.
    request_queue_size = 64

    def __init__(self, upstream: Upstream) -> None:
        super().__init__(("127.0.0.1", 0), Request)
        self.upstream = upstream
