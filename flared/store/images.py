"""Writing a folder of images, and keeping it within a size."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.errors import StoreError
from flared.snapshot.images import ImageFolder, ImageKey

_PARTIAL = ".partial"


class ImageStore(ImageFolder):
    def add(self, key: ImageKey, values: Floats, received_at: int) -> None:
        """A reader finds the whole file or none."""
        path = self.path(key, received_at)
        partial = path.with_suffix(_PARTIAL)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                np.savez_compressed(file, values=values)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            raise StoreError(f"cannot write images to {self.folder}: {error.strerror}") from error

    def trim(self, max_bytes: int) -> list[ImageKey]:
        """Drop the oldest observations until the rest fit, and say which went."""
        files = sorted((self.key(it).time, it, it.stat().st_size) for it in self._files())
        excess = sum(size for _, _, size in files) - max_bytes
        dropped = []
        for _, path, size in files:
            if excess <= 0:
                break
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
            dropped.append(self.key(path))
            excess -= size
        return dropped

    def _files(self) -> list[Path]:
        """With those that a kill left partial."""
        return list(self.folder.glob("*-[0-9]*/[0-9]*.*.[0-9]*.*"))
