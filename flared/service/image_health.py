"""How the fetching of images is going, as a feed whose records are files."""

from dataclasses import replace

from flared.domain.magnetograms import MAX_IMAGE_AGE
from flared.sources.polling import FeedHealth

FEED_NAME = "jsoc_images"


class ImageHealth:
    def __init__(self) -> None:
        self._health = FeedHealth(None, MAX_IMAGE_AGE)
        self._is_wanted = False
        self._lacking: set[int] = set()
        self._last_skip = ""

    @property
    def feeds(self) -> dict[str, FeedHealth]:
        """Empty while no region's images are wanted, so that a blank Sun is not a stale feed."""
        return {FEED_NAME: self._health} if self._is_wanted else {}

    def begin_turn(self, cadence: int, *, is_wanted: bool) -> None:
        self._is_wanted, self._lacking = is_wanted, set()
        self._health = replace(self._health, stale_after=MAX_IMAGE_AGE + cadence)

    def note_file(self) -> None:
        self._health = replace(self._health, stored=self._health.stored + 1)

    def note_skip(self, reason: str) -> None:
        self._last_skip = f"; {reason}"
        self._health = replace(self._health, skipped=self._health.skipped + 1)

    def note_frame(self, time: int) -> None:
        self._health = replace(self._health, newest=max(time, self._health.newest or 0))

    def note_lack(self, harp: int) -> None:
        self._lacking.add(harp)

    def end_turn(self, now: int, error: str | None = None) -> None:
        """A skipped file is a fault only if no older frame has taken its place."""
        if self._lacking and not error:
            harps = ", ".join(map(str, sorted(self._lacking)))
            error = f"no usable image of HARP {harps}{self._last_skip}"
        health = replace(self._health, error=error, failures=self._health.failures + bool(error))
        self._health = health if error else replace(health, last_success=now)
