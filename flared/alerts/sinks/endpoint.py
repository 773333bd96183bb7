"""Posting JSON to an address that may be a secret."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_address
from typing import Annotated, Any
from urllib.parse import urlsplit

import requests
from pydantic import AfterValidator, Field

from flared.config.documents import validate
from flared.config.fields import Section, Url
from flared.plugin.sinks import DeliveryError, RefusedError
from flared.sources.deadline import Deadline

_ANSWER_SECONDS = 15
# A proxy that is set for the feeds cannot reach this machine, and would see the secrets.
_DIRECT = {"http": "", "https": ""}

# These speak of the receiver or of the way to it. No other message would fare better, so the
# queue is kept until that is put right.
_REMEDIES: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "check the credentials",
    HTTPStatus.FORBIDDEN: "check the credentials",
    HTTPStatus.PROXY_AUTHENTICATION_REQUIRED: "check the proxy's credentials",
    HTTPStatus.NOT_FOUND: "check the url",
    HTTPStatus.METHOD_NOT_ALLOWED: "check the url",
    HTTPStatus.REQUEST_TIMEOUT: "the receiver is busy",
    HTTPStatus.TOO_EARLY: "the receiver is busy",
    HTTPStatus.TOO_MANY_REQUESTS: "the receiver is busy",
}


def _check_header(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("use printable ASCII, on one line")
    return text.strip()


HeaderText = Annotated[str, AfterValidator(_check_header)]


class EndpointOptions(Section):
    url: Url
    headers: dict[HeaderText, HeaderText] = Field(default_factory=dict)


class Endpoint:
    def __init__(self, options: Mapping[str, Any], path: str = "") -> None:
        checked = validate(EndpointOptions, options, "this sink", secret=lambda key: True)
        self._url = checked.url.rstrip("/").removesuffix(path) + path if path else checked.url
        self._headers = checked.headers

    def post(self, document: object) -> None:
        # The body is never read, and the library's messages, which quote the address, are dropped.
        too_slow = DeliveryError(f"no answer within {_ANSWER_SECONDS}s")
        with requests.Session() as session:
            deadline = Deadline(session, _ANSWER_SECONDS)
            try:
                session.post(
                    self._url,
                    json=document,
                    headers=self._headers,
                    proxies=dict(_DIRECT) if _is_local(self._url) else None,
                    timeout=_ANSWER_SECONDS,
                    stream=True,
                    allow_redirects=False,
                    hooks={"response": lambda response, **_: _check(response)},
                )
            except requests.exceptions.SSLError:
                raise DeliveryError("TLS failed; check the receiver's certificate") from None
            except requests.Timeout:
                raise too_slow from None
            except requests.ConnectionError:
                if not deadline.passed:
                    problem = "no connection; check the url, and that it is served"
                    raise DeliveryError(problem) from None
            # Headers that were cut short read as a whole answer.
            if deadline.passed:
                raise too_slow


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _check(response: requests.Response) -> None:
    """Runs as a hook, because requests reads a redirect's whole body even if it stays put."""
    response.close()
    status = response.status_code
    if 300 <= status < 400:
        raise DeliveryError(f"HTTP {status}; redirects are not followed, so give the final url")
    if remedy := _REMEDIES.get(status):
        raise DeliveryError(f"HTTP {status}; {remedy}")
    if 400 <= status < 500:
        raise RefusedError(f"HTTP {status}")
    if not 200 <= status < 300:
        raise DeliveryError(f"HTTP {status}")
