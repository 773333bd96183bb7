"""Fetching the images that the running models need, apart from the cycle."""

import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from flared.config.sources import JsocSettings
from flared.domain.arrays import Floats
from flared.domain.backoff import Backoff
from flared.domain.errors import FlaredError
from flared.domain.forecasts import ModelCard
from flared.domain.magnetograms import Frame, ImageNeed
from flared.domain.sharp import CADENCE, LORENTZ_KEYWORDS
from flared.domain.tables import SHARP, Records
from flared.domain.times import DAY, MINUTE
from flared.represent.field import lorentz
from flared.service.image_health import ImageHealth
from flared.snapshot.images import ImageKey, in_step
from flared.snapshot.snapshot import Snapshot
from flared.sources.errors import FeedError, retry_after
from flared.sources.jsoc.segments import PatchImages, UnusableImageError
from flared.store.state import State

log = logging.getLogger(__name__)

# A long catch-up goes in turns, so that new frames do not wait behind old ones.
TURN_SECONDS = 2 * MINUTE
_RETRY_SECONDS = 30 * MINUTE
_EVERY_REGION = 1000
# In a key, it stands for a record's Lorentz parameters, and not for a file.
_PARAMETERS = "lorentz"


@dataclass(frozen=True)
class Needs:
    """Images for the cache, and how many of each patch's records should have Lorentz parameters."""

    images: tuple[ImageNeed, ...] = ()
    lorentz_steps: int = 0

    @classmethod
    def of(cls, cards: Iterable[ModelCard]) -> "Needs":
        cards = list(cards)
        images = tuple(dict.fromkeys(it.images for it in cards if it.images))
        return cls(images, max((it.lorentz_steps for it in cards), default=0))


class Imagery:
    """The daemon's job of keeping up with some needs.

    Attributes:
        is_behind: Whether there may be more to fetch.
        arrived_at: The first issue time that can see all that has come for the present needs.
        first_whole_at: The same, as of the first turn that brought images and got through them.
    """

    def __init__(self, settings: JsocSettings, state: State) -> None:
        self.health = ImageHealth()
        self.is_behind = False
        self.first_whole_at = self.arrived_at = 0
        self._needs = Needs()
        self._settings, self._state = settings, state
        self._backoff = Backoff(settings.poll, state.clock)
        self._left_until: dict[ImageKey, float] = {}

    def is_wanted(self, needs: Needs) -> bool:
        return needs != self._needs or (self.is_behind and needs != Needs())

    def fetch(self, needs: Needs, seconds: float = TURN_SECONDS) -> None:
        """Take one turn. The riskiest regions come first."""
        if needs != self._needs:
            self._needs, self.first_whole_at, self.arrived_at = needs, 0, 0
            self.health.begin_turn(CADENCE, is_wanted=False)
        self.is_behind = False
        if needs == Needs() or self._backoff.waiting:
            return
        now, ends = int(self._state.clock()), time.monotonic() + seconds
        self._left_until = {key: it for key, it in self._left_until.items() if it > now}
        try:
            if any(time.monotonic() > ends for _ in self._frames(needs, now + 1)):
                self.is_behind = True
            else:
                self.first_whole_at = self.first_whole_at or self.arrived_at
        except FlaredError as error:
            self.health.end_turn(int(self._state.clock()), str(error))
            self._backoff.failed(retry_after(error))
            raise
        finally:
            self._trim()
        self._backoff.succeeded()
        self.health.end_turn(int(self._state.clock()))

    def _frames(self, needs: Needs, at: int) -> Iterator[object]:
        """Yields after each frame."""
        snapshot = Snapshot(self._state.observations.history(at, at), [at])
        work = [
            self._sequence(patch, times, need)
            for need in needs.images
            for patch, times in self._patches(snapshot, need)
        ]
        if needs.lorentz_steps:
            need = ImageNeed(lorentz.SEGMENTS, needs.lorentz_steps, regions=_EVERY_REGION)
            work += [self._window(*it, need) for it in self._patches(snapshot, need)]
        cadence = max((it.cadence for it in needs.images), default=CADENCE)
        self.health.begin_turn(cadence, is_wanted=bool(work))
        return chain.from_iterable(work)

    def _patches(
        self, snapshot: Snapshot, need: ImageNeed
    ) -> Iterator[tuple[PatchImages, list[int]]]:
        for region, times in snapshot.image_times(need):
            sample = snapshot.regions.iloc[region]
            patch = bool(sample["nrt"]), int(sample["harp"])
            yield PatchImages(self._settings, *patch, times, need.segments), times

    def _sequence(self, patch: PatchImages, times: list[int], need: ImageNeed) -> Iterator[object]:
        """The newest frame that can be had, then those in step before it."""
        for place, newest in enumerate(times):
            yield (is_whole := self._cache(patch, newest))
            if is_whole:
                earlier = filter(None, reversed(in_step(times[place:], need)[:-1]))
                yield from (self._cache(patch, it) for it in earlier)
                return
        self.health.note_lack(patch.harp)

    def _cache(self, patch: PatchImages, at: int) -> bool:
        """Whether the frame is whole now."""
        cache = self._state.images
        held = cache.held(patch.nrt, patch.harp)
        for key in (it for it in patch.keys(at) if it not in held):
            if (values := self._image(patch, key)) is None:
                return False
            cache.add(key, values, self._stamp())
        self.health.note_frame(at)
        return True

    def _window(self, patch: PatchImages, times: list[int], need: ImageNeed) -> Iterator[object]:
        """Give Lorentz parameters to the records that lack them, newest first."""
        records = self._records(patch, min(filter(None, in_step(times, need))), times[0])
        is_done = records[list(LORENTZ_KEYWORDS)].notna().any(axis=1)
        if is_done.any():
            self.health.note_frame(int(records["time"][is_done].max()))
        for at in sorted(set(records["time"][~is_done]) & set(times), reverse=True):
            self._complete(patch, at)
            yield at

    def _records(self, patch: PatchImages, first: int, last: int) -> pd.DataFrame:
        held = self._state.observations.current(SHARP, first, last)
        return held[(held["nrt"] == patch.nrt) & (held["harp"] == patch.harp)]

    def _complete(self, patch: PatchImages, at: int) -> None:
        """Store a SHARP record anew, with its Lorentz parameters. Its images are not kept."""
        done = ImageKey(patch.nrt, patch.harp, at, _PARAMETERS)
        if done in self._left_until:
            return
        segments = {}
        for segment, key in zip(lorentz.SEGMENTS, patch.keys(at), strict=True):
            if (values := self._image(patch, key)) is None:
                return
            segments[segment] = values
        # Whatever comes of them, the same files would give the same again.
        self._leave(done, DAY)
        if len({it.shape for it in segments.values()}) > 1:
            log.warning("images of HARP %d are skipped: their sizes differ", patch.harp)
            return
        parameters = lorentz.lorentz_parameters(Frame(segments))
        # Read only now, so as not to undo a revision that came during the downloads.
        record = self._records(patch, at, at).assign(**parameters)
        self._state.observations.receive(Records(SHARP, record))
        self.health.note_frame(at)
        self._stamp()

    def _image(self, patch: PatchImages, key: ImageKey) -> Floats | None:
        if any(it in self._left_until for it in patch.keys(key.time)):
            return None
        try:
            values = patch.image(key)
        except UnusableImageError as error:
            log.warning("an image is skipped: %s", error)
            self.health.note_skip(str(error))
            self._leave(key, _RETRY_SECONDS)
            return None
        except FeedError:
            # A file that hangs must not be first in line each time.
            if patch.is_located:
                self._leave(key, _RETRY_SECONDS)
            raise
        self.health.note_file()
        return values

    def _trim(self) -> None:
        dropped = self._state.images.trim(self._settings.cache)
        for key in dropped:
            # If it is still wanted, to fetch it again would only push out another.
            self._leave(key, DAY)
        if any(self._state.clock() - it.time < DAY / 4 for it in dropped):
            log.warning("sources.jsoc.cache is too small to hold six hours of images")

    def _leave(self, key: ImageKey, seconds: int) -> None:
        self._left_until[key] = self._state.clock() + seconds

    def _stamp(self) -> int:
        # A cycle may already have taken this second as its issue time.
        self.arrived_at = int(self._state.clock()) + 1
        return self.arrived_at
