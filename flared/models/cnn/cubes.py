"""Extrapolation that remembers each region's last cube, to start the next from."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path

from flared.config.settings import Device
from flared.domain.errors import DataError, StoreError
from flared.domain.magnetograms import Frame
from flared.domain.times import HOUR
from flared.represent.field.cube import Cube
from flared.represent.field.extrapolation import Extrapolation, extrapolate

log = logging.getLogger(__name__)

MAX_BYTES = 256 * 10**6

# By then a region has changed too much for its last cube to be a good start.
_MAX_AGE = 6 * HOUR


class Cubes:
    """The files are ``SETTINGS-SERIES-HARP.TIME.npz``. Without a folder, nothing is remembered."""

    def __init__(self, settings: Extrapolation, device: Device, folder: Path | None) -> None:
        self._settings, self._device, self._folder = settings, device, folder
        self._digest = hashlib.sha256(settings.model_dump_json().encode()).hexdigest()[:12]

    def name(self, frame: Frame) -> str:
        return f"{self._region(frame)}.{frame.time}.npz"

    def of(self, frame: Frame) -> Cube:
        if not (self._folder and frame.harp and frame.time):
            return extrapolate(frame, self._settings, self._device, None)
        files = self._folder.glob(f"{self._region(frame)}.*.npz")
        held = {int(time): it for it in files if (time := it.suffixes[0][1:]).isdigit()}
        last = max((it for it in held if 0 <= frame.time - it <= _MAX_AGE), default=None)
        previous = None
        if last:
            with suppress(DataError):
                previous = Cube.load(held[last])
        if previous and last == frame.time:
            return previous
        cube = extrapolate(frame, self._settings, self._device, previous)
        try:
            for path in held.values():
                path.unlink(missing_ok=True)
            cube.save(self._folder / self.name(frame))
            _trim(self._folder)
        except (OSError, StoreError) as error:
            log.warning("HARP %d's next extrapolation will start cold: %s", frame.harp, error)
        return cube

    def _region(self, frame: Frame) -> str:
        return f"{self._digest}-{'nrt' if frame.nrt else 'definitive'}-{frame.harp}"


def _trim(folder: Path) -> None:
    """Drop the cubes that were written longest ago, until the rest fit. Partial ones count."""
    files = []
    for path in folder.glob("*.npz*"):
        # Another process may be trimming too.
        with suppress(FileNotFoundError):
            files.append((path.stat(), path))
    total = 0
    for status, path in sorted(files, key=lambda it: it[0].st_mtime_ns, reverse=True):
        if (total := total + status.st_size) > MAX_BYTES:
            path.unlink(missing_ok=True)
