"""Writing a folder of images, and keeping it within a size."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from flared.domain.array_files import save_arrays
from flared.domain.arrays import Floats
from flared.snapshot.images import ImageFolder, ImageKey, image_files


class ImageStore(ImageFolder):
    def add(self, key: ImageKey, values: Floats, received_at: int) -> None:
        save_arrays({"values": values}, self.path(key, received_at), compressed=True)

    def trim(self, max_bytes: int) -> list[ImageKey]:
        """Drop the oldest observations until the rest fit, and say which went."""
        files = sorted(self._sized(), key=lambda it: it[0].time)
        excess = sum(size for _, _, size in files) - max_bytes
        dropped = []
        for key, path, size in files:
            if excess <= 0:
                break
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
            dropped.append(key)
            excess -= size
        return dropped

    def _sized(self) -> Iterator[tuple[ImageKey, Path, int]]:
        """With those that a kill left partial."""
        for key, _, path in image_files(self.folder.glob("*/*")):
            with suppress(FileNotFoundError):
                yield key, path, path.stat().st_size
