"""A user's image files, sorted into each region's sequence of frames."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import time

import numpy as np
from PIL import Image

from flared.domain.errors import DataError
from flared.domain.magnetograms import LINE_OF_SIGHT, Frame, Frames, ImageNeed, Segment
from flared.domain.positions import Position
from flared.domain.region_numbers import noaa_number
from flared.domain.times import format_time, parse_time
from flared.sources.files.fits import (
    FITS_SUFFIX,
    MAX_PIXELS,
    OtherSegmentError,
    fits_time,
    joined,
    named_segment,
    read_fits,
)

# A ready frame, as JW-Flare is fed: black to white is ±200 G, across 302 arcseconds.
_PNG_GAUSS = 200
_PNG_MEGAMETRES = 219.3


@dataclass(frozen=True)
class FileSequence:
    label: str
    frames: Frames


def file_sequences(
    paths: Sequence[Path],
    need: ImageNeed,
    centre: Position | None,
    say: Callable[[str], object],
    until: int | None = None,
) -> Iterator[FileSequence]:
    """For each region, its newest frames whatever their spacing; for a one-frame need, each."""
    files = dict(_usable(list(_listed(paths)), need, say))
    if centre:
        times = [fits_time(it) for it in files if FITS_SUFFIX.search(it.name)]
        centre = replace(centre, time=max(filter(None, times), default=None))
    regions: dict[object, dict[object, list[tuple[Path, Frame]]]] = {}
    for path, segment in files.items():
        is_png = path.suffix.lower() == ".png"
        part = _read_png(path, segment) if is_png else read_fits(path, segment, centre)
        if until and part.time and part.time > until:
            say(f"{path} is skipped: it was observed after {format_time(until)}")
            continue
        moment: object
        if len(need.segments) > 1:
            moment = part.time or path.parent
        else:
            # Files that name no region may show several at one time.
            moment = (need.frames > 1 and part.time) or path
        region = regions.setdefault(part.harp or part.noaa, {})
        region.setdefault(moment, []).append((path, part))
    for region in regions.values():
        frames = [(parts[0][0], _whole(parts, need)) for parts in region.values()]
        if all(frame.time for _, frame in frames):
            frames.sort(key=lambda it: it[1].time or 0)
        if need.frames == 1:
            yield from (FileSequence(str(path), [frame]) for path, frame in frames)
            continue
        label = str(frames[-1][0])
        if len(frames) != need.frames:
            say(f"{label}: {len(frames)} frames are given, and the model reads {need.frames}")
        padded = [None] * need.frames + [frame for _, frame in frames]
        yield FileSequence(label, padded[-need.frames :])


def _listed(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        images = [
            it
            for it in path.iterdir()
            if not it.name.startswith(".")
            and (it.suffix.lower() == ".png" or FITS_SUFFIX.search(it.name))
        ]
        # So that frame 2 comes before frame 10.
        yield from sorted(images, key=lambda it: re.sub(r"\d+", lambda n: n[0].zfill(20), it.name))


def _usable(
    files: list[Path], need: ImageNeed, say: Callable[[str], object]
) -> Iterator[tuple[Path, Segment]]:
    """Those that hold a needed segment, with that segment."""
    named: dict[Path, Segment | None] = {}
    for file in files:
        with suppress(OtherSegmentError):
            named[file] = named_segment(file)
    first, *others = need.segments
    accepted: dict[Segment | None, Segment] = {it: it for it in need.segments}
    if not others:
        accepted[None] = first
        if first == LINE_OF_SIGHT and not accepted.keys() & named.values():
            accepted["Br"] = first
    kept = {file: it for file, it in named.items() if it in accepted}
    if not kept:
        raise DataError(
            f"no file holds what the model reads, which is {', '.join(need.segments)}; "
            f"a FITS file's name says which it is, as in x.{first}.fits"
        )
    if first == LINE_OF_SIGHT and "Br" in kept.values():
        say("the radial field stands in for the line-of-sight field, which it is near disk centre")
    if skipped := len(set(files) - kept.keys()):
        say(f"{skipped} files are skipped: the model reads only {', '.join(need.segments)}")
    return ((file, accepted[it]) for file, it in kept.items())


def _whole(parts: list[tuple[Path, Frame]], need: ImageNeed) -> Frame:
    try:
        frame = joined([it for _, it in parts])
    except DataError as error:
        raise DataError(f"{parts[0][0]}: {error}") from error
    if missing := [it for it in need.segments if it not in frame.segments]:
        raise DataError(f"{parts[0][0]}: the model also needs {', '.join(missing)} of that frame")
    return frame


def _read_png(path: Path, segment: Segment) -> Frame:
    """Its name may give the region and the time, as AR4416_20260416_000000.png does."""
    if segment not in (LINE_OF_SIGHT, "Br"):
        raise DataError(f"{path} is a picture, and the model needs {segment} as FITS")
    try:
        with Image.open(path) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise DataError(f"{path} is over the limit of {MAX_PIXELS:,} pixels")
            # Pillow would clip 16 bits to 8.
            is_deep = picture.mode.startswith("I")
            grey = np.asarray(picture if is_deep else picture.convert("L"), np.float32)
    except (OSError, Image.DecompressionBombError) as error:
        raise DataError(f"cannot read {path} as a picture: {error}") from error
    field = (2 * grey[::-1] / (2**16 - 1 if is_deep else 255) - 1) * _PNG_GAUSS
    frame = Frame({segment: field}, _PNG_MEGAMETRES / grey.shape[1])
    if stamp := re.search(r"(?<!\d)(\d{8})[_T-]?(\d{6})(?!\d)", path.stem):
        with suppress(ValueError):
            frame = replace(frame, time=parse_time(f"{stamp[1]}T{stamp[2]}"))
    if number := re.search(r"(?i)(?<![a-z])AR[_ -]?(\d{4,5})(?!\d)", path.stem):
        frame = replace(
            frame, noaa=str(noaa_number(int(number[1]), frame.time or int(time())) or "")
        )
    return frame
