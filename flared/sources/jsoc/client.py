"""drms, kept within flared's limits."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import pandas as pd

from flared.domain.errors import DataError
from flared.sources.download import download, shown
from flared.sources.errors import FeedError, NoAnswerError, retry_after
from flared.sources.parsed import read_json

PATH = "/cgi-bin/ajax/jsoc_info"


@contextmanager
def _logging_left_alone() -> Iterator[None]:
    """drms calls ``basicConfig`` on import, which does nothing while the root has a handler."""
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        yield
    finally:
        logging.root.removeHandler(placeholder)


with _logging_left_alone():
    import drms


class _BoundedJsonClient(drms.HttpJsonClient):  # type: ignore[misc]
    """drms's own transport has no limit on an answer's size or on its whole duration."""

    def __init__(self, server: drms.ServerConfig, timeout: float) -> None:
        super().__init__(server)
        self._timeout = timeout

    def _json_request(self, url: str) -> SimpleNamespace:
        body = download(url, self._timeout).body
        return SimpleNamespace(data=read_json(body.decode(self.server.encoding)))


class JsocClient:
    def __init__(self, url: str, timeout: float) -> None:
        base, _, program = (url.rstrip("/") + PATH).rpartition("/")
        self._server = drms.ServerConfig(
            name="flared", cgi_baseurl=f"{base}/", cgi_jsoc_info=program
        )
        self._client = drms.Client(self._server)
        self._client._json = _BoundedJsonClient(self._server, timeout)

    def keywords(self, records: str, names: Sequence[str]) -> pd.DataFrame:
        """The keywords of a record set, as text: drms's own conversion loses hexadecimal cells."""
        return self._query(records, key=list(names))

    def segments(self, records: str, names: Sequence[str]) -> pd.DataFrame:
        """``T_REC``, and the path of each segment's file."""
        return pd.concat(self._query(records, key=["T_REC"], seg=list(names)), axis=1)

    def _query(self, records: str, **columns: list[str]) -> Any:
        address = shown(self._server.url_jsoc_info)
        try:
            return self._client.query(records, **columns, convert_numeric=False)
        except (DataError, drms.DrmsError) as error:
            reason = " ".join(str(error)[:300].split())
            kind = NoAnswerError if isinstance(error, NoAnswerError) else FeedError
            raise kind(f"{address}: {reason}", retry_after(error)) from error
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise FeedError(f"{address}: the format has changed ({error!r})") from error
