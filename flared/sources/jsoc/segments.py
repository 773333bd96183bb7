"""SHARP images, straight from JSOC's disks. They need no export, and carry no keywords."""

import re
from collections.abc import Sequence
from functools import cached_property
from io import BytesIO

from flared.config.sources import JsocSettings
from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.domain.magnetograms import Segment
from flared.domain.tai import tai_to_utc
from flared.domain.times import format_time
from flared.snapshot.images import ImageKey
from flared.sources.download import download
from flared.sources.errors import FeedError, NoAnswerError
from flared.sources.files.fits import read_image
from flared.sources.jsoc.client import JsocClient
from flared.sources.jsoc.keywords import format_tai, read_tai, series_name

# A plain path, which cannot lead to another host. An offline file has a word in its place.
_ONLINE = re.compile(r"(/\w[\w.-]*)+")


class UnusableImageError(DataError):
    """One file is offline, damaged or too large. The others may be fine."""


class PatchImages:
    """One patch's files at some times. JSOC is asked where they lie when the first is wanted."""

    def __init__(
        self,
        settings: JsocSettings,
        nrt: bool,
        harp: int,
        times: Sequence[int],
        segments: Sequence[Segment],
    ) -> None:
        self.nrt, self.harp = nrt, harp
        self._settings, self._times, self._segments = settings, times, segments

    def keys(self, time: int) -> list[ImageKey]:
        return [ImageKey(self.nrt, self.harp, time, it) for it in self._segments]

    @property
    def is_located(self) -> bool:
        return "_paths" in vars(self)

    def image(self, key: ImageKey) -> Floats:
        """A ``FeedError`` means that JSOC as a whole should be left alone for now."""
        name = f"{key.segment} of HARP {key.harp} at {format_time(key.time)}"
        path = self._paths.get(key, "no such record")
        if not _ONLINE.fullmatch(path):
            raise UnusableImageError(f"{name} is not online at JSOC ({path[:40]!r})")
        try:
            content = download(self._settings.url.rstrip("/") + path, self._settings.timeout).body
        except FeedError as error:
            if isinstance(error, NoAnswerError) or error.retry_after:
                raise type(error)(f"{name}: {error}", error.retry_after) from error
            raise UnusableImageError(f"{name}: {error}") from error
        try:
            return read_image(BytesIO(content), name)[0]
        except DataError as error:
            raise UnusableImageError(str(error)) from error

    @cached_property
    def _paths(self) -> dict[ImageKey, str]:
        period = f"{format_tai(min(self._times))}-{format_tai(max(self._times))}"
        records = f"{series_name(nrt=bool(self.nrt))}[{self.harp}][{period}]"
        client = JsocClient(self._settings.url, self._settings.timeout)
        paths = {}
        for cells in client.segments(records, self._segments).to_dict("records"):
            try:
                time = int(tai_to_utc(read_tai(str(cells["T_REC"]))))
            except (KeyError, ValueError) as error:
                raise FeedError(f"JSOC's list of images has changed its format ({error})") from None
            paths.update({key: str(cells.get(key.segment)) for key in self.keys(time)})
        return paths
