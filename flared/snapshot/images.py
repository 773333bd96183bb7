"""A folder of SHARP images, as the cache and collected training sets both are.

Each segment is a file, ``SERIES-HARP/TIME.SEGMENT.ARRIVAL.npz``, so there is no index to lose.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from flared.domain.array_files import PARTIAL, cached_arrays
from flared.domain.magnetograms import Frame, Frames, ImageNeed, Segment

_NAME = re.compile(rf"(nrt|definitive)-(\d+)/(\d+)\.(\w+)\.(\d+)\.npz(?:{re.escape(PARTIAL)})?")


class Sample(Protocol):
    """A row with the columns of ``Snapshot.regions``."""

    def __getitem__(self, column: str, /) -> Any: ...


class ImageKey(NamedTuple):
    nrt: bool
    harp: int
    time: int
    segment: str


class ImageFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, key: ImageKey, received_at: int) -> Path:
        return self._of_patch(key.nrt, key.harp) / f"{key.time}.{key.segment}.{received_at}.npz"

    def held(self, nrt: bool, harp: int, received_by: float = np.inf) -> dict[ImageKey, Path]:
        files = image_files(self._of_patch(nrt, harp).glob("*.npz"))
        return {key: path for key, received_at, path in files if received_at <= received_by}

    def sequence(self, sample: Sample, times: Iterable[int], need: ImageNeed) -> Frames:
        """A sample's frames from among those at some times. It is empty without a recent one."""
        nrt, harp, issued_at = bool(sample["nrt"]), int(sample["harp"]), int(sample["issued_at"])
        held = self.held(nrt, harp, issued_at)
        whole = [
            time
            for time in times
            if all(ImageKey(nrt, harp, time, it) in held for it in need.segments)
        ]
        if not whole or not need.is_recent(max(whole), issued_at):
            return []
        region = Frame(
            {},
            nrt=nrt,
            harp=harp,
            noaa=sample["noaa"],
            latitude=sample["latitude"],
            longitude=sample["longitude"],
        )
        frames = [
            None if time is None else _read(replace(region, time=time), need.segments, held)
            for time in in_step(whole, need)
        ]
        return frames if frames[-1] else []

    def _of_patch(self, nrt: bool, harp: int) -> Path:
        return self.folder / f"{'nrt' if nrt else 'definitive'}-{harp}"


def image_files(paths: Iterable[Path]) -> Iterator[tuple[ImageKey, int, Path]]:
    """Each with its key and its arrival. Other files, such as a user's copies, are passed over."""
    for path in paths:
        if name := _NAME.fullmatch("/".join(path.parts[-2:])):
            series, harp, time, segment, received_at = name.groups()
            yield ImageKey(series == "nrt", int(harp), int(time), segment), int(received_at), path


def in_step(times: Sequence[int], need: ImageNeed) -> list[int | None]:
    """A need's frames among some times: oldest first, ending with the newest, None for a gap."""
    newest = max(times)
    # Rounded, since a leap second may lie between two frames.
    by_age = {round((newest - it) / 60): it for it in times}
    return [by_age.get(age * need.cadence // 60) for age in reversed(range(need.frames))]


def _read(frame: Frame, segments: Iterable[Segment], held: dict[ImageKey, Path]) -> Frame | None:
    images = {}
    for segment in segments:
        path = held[ImageKey(frame.nrt, frame.harp, frame.time or 0, segment)]
        if not (arrays := cached_arrays(path, ["values"])):
            return None
        images[segment] = arrays["values"]
    return (
        replace(frame, segments=images) if len({it.shape for it in images.values()}) == 1 else None
    )
