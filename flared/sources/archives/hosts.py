"""NOAA's archive hosts, or the one mirror that stands in for them all."""

from urllib.parse import urlsplit

from flared.config.sources import ArchiveSettings
from flared.sources.download import download, shown
from flared.sources.errors import FeedError
from flared.sources.ftp import download_ftp


def fetch(settings: ArchiveSettings, url: str) -> bytes:
    """The file at one of NOAA's addresses. A mirror has it under the same path."""
    if settings.mirror:
        url = settings.mirror.rstrip("/") + urlsplit(url).path
    try:
        if url.startswith("ftp:"):
            return download_ftp(url, settings.timeout)
        return download(url, settings.timeout).body
    except FeedError as error:
        raise type(error)(f"{shown(url)}: {error}", error.retry_after) from error
