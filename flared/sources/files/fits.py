"""Magnetograms in FITS files, with their keywords as JSOC exports them or without any."""

import math
import re
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.domain.magnetograms import (
    LINE_OF_SIGHT,
    MEGAMETRES_PER_DEGREE,
    SEGMENTS,
    SHARP_PIXEL_SIZE,
    Frame,
    Segment,
)
from flared.domain.positions import Position
from flared.domain.tai import tai_to_utc
from flared.domain.times import format_time, parse_time

# HMI's whole disk has 17 million, and the largest patches about 5.
MAX_PIXELS = 20_000_000
MAX_BYTES = 8 * MAX_PIXELS

FITS_SUFFIX = re.compile(r"\.(fits?|fts)(\.gz|\.fz)?$", re.IGNORECASE)

_FIELD_UNITS = ("", "g", "gauss", "mx/cm^2", "mx/cm2")
_NOT_FIELDS = re.compile(r"(B[rpt]_err|continuum|Dopplergram)$", re.IGNORECASE)
_JSOC_NAME = re.compile(r"(?:\.(?P<harp>\d+))?\.(?P<time>\d{8}_\d{6})_TAI")


class OtherSegmentError(DataError):
    """A file is one of a SHARP's segments, but not one that flared reads."""


def read_image(file: BinaryIO, name: str) -> tuple[Floats, dict[str, Any]]:
    """The values and keywords of a file's image."""
    from astropy.io import fits

    try:
        # JSOC's headers break the standard in ways that do not matter.
        with warnings.catch_warnings(action="ignore"), fits.open(file) as parts:
            image = next((it for it in parts if it.is_image and len(it.shape) == 2), None)
            if image is None:
                raise DataError(f"{name} holds no image; it may have been cut short")
            if not 0 < math.prod(image.shape) <= MAX_PIXELS:
                raise DataError(
                    f"{name} is {image.shape[1]} by {image.shape[0]} pixels; "
                    f"the limit is {MAX_PIXELS:,} in all"
                )
            image.verify("silentfix+ignore")
            values = np.array(image.data, np.float32)
            return np.where(np.isfinite(values), values, np.nan), dict(image.header)
    except DataError:
        raise
    except Exception as error:  # astropy has no one type for a damaged file.
        reason = textwrap.shorten(str(error), 100, placeholder="…")
        raise DataError(f"{name} is cut short, or is not a FITS file ({reason})") from error


def named_segment(path: Path) -> Segment | None:
    """The segment that a file's name gives, as JSOC's do. No keyword says which it is."""
    stem = FITS_SUFFIX.sub("", path.name)
    if other := _NOT_FIELDS.search(stem):
        raise OtherSegmentError(f"{path} is the {other[0]} segment, not a magnetic field or a mask")
    return next((it for it in SEGMENTS if re.search(f"(?i)(^|[^a-z]){it}$", stem)), None)


def read_fits(path: Path, segment: Segment | None = None, centre: Position | None = None) -> Frame:
    """A frame of one segment: by default the one in the file's name, else the line of sight.

    A file without keywords is taken for a SHARP in equal-area pixels. Of the whole disk, the
    region at ``centre`` is cut out.
    """
    segment = segment or named_segment(path) or LINE_OF_SIGHT
    values, header = _read(path)
    if (unit := str(header.get("BUNIT", ""))).strip().lower() not in _FIELD_UNITS:
        raise DataError(f"{path} is in {unit!r}; a magnetogram is in gauss")
    frame = _described(header, path.name)
    if str(header.get("CTYPE1", "CEA")).upper().endswith("CEA"):
        degrees = _number(header, "CDELT1")
        size = degrees * MEGAMETRES_PER_DEGREE if degrees > 0 else SHARP_PIXEL_SIZE
        return replace(frame, segments={segment: values}, pixel_size=size)

    from flared.sources.files.projection import equal_area

    middle = (centre.latitude, centre.longitude_at(frame.time)) if centre else None
    values, size, (latitude, longitude) = equal_area(values, header, middle, str(path))
    return replace(
        frame, segments={segment: values}, pixel_size=size, latitude=latitude, longitude=longitude
    )


def fits_time(path: Path) -> int | None:
    return _described(_read(path)[1], path.name).time


def joined(parts: Sequence[Frame]) -> Frame:
    """One frame from its segments. They must show the same patch at the same time."""
    segments = {name: values for it in parts for name, values in it.segments.items()}
    if len(segments) < len(parts):
        raise DataError("two of the files hold the same segment of one frame; give each once")
    for what, found in {
        "regions": {f"HARP {it.harp}" for it in parts if it.harp},
        "times": {format_time(it.time) for it in parts if it.time},
        "sizes": {f"{it.shape[1]} by {it.shape[0]}" for it in segments.values()},
    }.items():
        if len(found) > 1:
            raise DataError(f"the files are of different {what}: {', '.join(sorted(found))}")
    best_known = max(parts, key=lambda it: (math.isfinite(it.longitude), bool(it.time)))
    return replace(best_known, segments=segments)


def _read(path: Path) -> tuple[Floats, dict[str, Any]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DataError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        with path.open("rb") as file:
            return read_image(file, str(path))
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error


def _described(header: dict[str, Any], name: str) -> Frame:
    named = _JSOC_NAME.search(name)
    harp = _number(header, "HARPNUM")
    return Frame(
        {},
        time=_time(header, named["time"] if named else ""),
        nrt="_nrt" in name,
        harp=int(harp) if harp > 0 else int((named and named["harp"]) or 0),
        noaa=" ".join(re.findall(r"\b\d{5}\b", str(header.get("NOAA_ARS", "")))),
        latitude=_number(header, "LAT_FWT"),
        longitude=_number(header, "LON_FWT"),
    )


def _time(header: dict[str, Any], named: str) -> int | None:
    digits = re.sub(r"\D", "", str(header.get("T_REC", named)))
    try:
        if len(digits) >= 14:
            return int(tai_to_utc(parse_time(f"{digits[:8]}T{digits[8:14]}")))
        return parse_time(str(header.get("DATE-OBS", "")))
    except ValueError:
        return None


def _number(header: dict[str, Any], keyword: str) -> float:
    value = header.get(keyword)
    return float(value) if isinstance(value, int | float) else math.nan
