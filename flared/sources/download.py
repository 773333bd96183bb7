"""One HTTP request, with a limit on its size and on its whole duration."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from flared.sources.deadline import Deadline
from flared.sources.errors import FeedError, NoAnswerError, NotFoundError

# After decompression. The largest real answer, a week of flux, is under 5 MB.
MAX_BODY_BYTES = 32_000_000

_CHUNK_BYTES = 65_536


@dataclass(frozen=True)
class Download:
    """A body, and the request headers that ask for it only if it has changed."""

    body: bytes
    conditions: Mapping[str, str]


class UnchangedError(FeedError):
    """The server answered 304."""


def download(
    url: str, timeout: float, headers: Mapping[str, str] | None = None, posted: object = None
) -> Download:
    """Get a body, or post JSON for one. Messages leave the address out, for the caller to name."""
    own = {"User-Agent": f"flared/{version('flared')}", "Accept-Encoding": "gzip"}
    too_slow = NoAnswerError(f"no whole answer within {timeout:g}s")
    with requests.Session() as session:
        deadline = Deadline(session, timeout)
        try:
            with session.request(
                "GET" if posted is None else "POST",
                url,
                headers={**own, **(headers or {})},
                json=posted,
                timeout=timeout,
                stream=True,
                hooks={"response": _skip_redirect_body},
            ) as response:
                body = _body(response)
        except (requests.RequestException, ValueError) as error:
            if deadline.passed or isinstance(error, requests.Timeout):
                raise too_slow from error
            kind = NoAnswerError if isinstance(error, requests.ConnectionError) else FeedError
            raise kind(_root_cause(error)) from error
        if deadline.passed:
            raise too_slow
    return Download(body, _conditions(response.headers))


def append_within_limit(body: bytearray, chunk: bytes) -> None:
    body += chunk
    if len(body) > MAX_BODY_BYTES:
        raise FeedError(f"the answer is over the limit of {MAX_BODY_BYTES // 10**6} MB")


def shown(url: str) -> str:
    """An address without its credentials or query, fit for a log."""
    parts = urlsplit(url)
    return f"{parts.netloc.rpartition('@')[2]}{parts.path}"


def _skip_redirect_body(response: requests.Response, **_: Any) -> None:
    # requests would read it whole, whatever its size.
    if response.is_redirect:
        response.close()


def _body(response: requests.Response) -> bytes:
    if response.status_code != requests.codes.ok:
        kinds = {
            requests.codes.not_modified: UnchangedError,
            requests.codes.not_found: NotFoundError,
        }
        kind = kinds.get(response.status_code, FeedError)
        raise kind(f"HTTP {response.status_code}", _retry_after(response.headers))
    body = bytearray()
    for chunk in response.iter_content(_CHUNK_BYTES):
        append_within_limit(body, chunk)
    return bytes(body)


def _retry_after(headers: Mapping[str, str]) -> float:
    try:
        return Retry().parse_retry_after(headers.get("Retry-After", "0"))
    except (InvalidHeader, ValueError):
        return 0


def _conditions(headers: Mapping[str, str]) -> dict[str, str]:
    if etag := headers.get("ETag"):
        return {"If-None-Match": etag}
    # A file served in the second that it was written may change again within that second.
    with suppress(KeyError, ValueError, TypeError):
        modified = headers["Last-Modified"]
        if parsedate_to_datetime(modified) < parsedate_to_datetime(headers["Date"]):
            return {"If-Modified-Since": modified}
    return {}


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return (getattr(error, "strerror", None) or str(error))[:200]
