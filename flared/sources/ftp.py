"""One file by anonymous FTP, within the same limits as an HTTP request."""

import ftplib
import time
from contextlib import closing
from urllib.parse import urlsplit

from flared.sources.download import append_within_limit
from flared.sources.errors import FeedError, NoAnswerError, NotFoundError

_NO_SUCH_FILE = "550"


def download_ftp(url: str, timeout: float) -> bytes:
    parts, body = urlsplit(url), bytearray()
    deadline = time.monotonic() + timeout

    def take(chunk: bytes) -> None:
        append_within_limit(body, chunk)
        if time.monotonic() > deadline:
            raise NoAnswerError(f"no whole answer within {timeout:g}s")

    try:
        with closing(ftplib.FTP(timeout=timeout, encoding="latin-1")) as server:
            server.connect(parts.hostname or "", parts.port or ftplib.FTP_PORT)
            server.login()
            server.retrbinary(f"RETR {parts.path}", take)
    except ftplib.Error as error:
        kind = NotFoundError if str(error).startswith(_NO_SUCH_FILE) else FeedError
        raise kind(f"FTP {str(error)[:200]}") from error
    except (OSError, EOFError) as error:
        raise NoAnswerError(str(error) or "the connection was closed") from error
    return bytes(body)
