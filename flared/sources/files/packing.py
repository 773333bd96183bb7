"""The files in a folder, a tarball, a zip or a compressed file. Nothing is unpacked onto disk."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from flared.domain.errors import DataError

MAX_BYTES = 2 * 10**9
MAX_NESTING = 5
# Real data shrinks by a factor of 3 to 30, and counts once for each layer that it is read through.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 100 * 10**6

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_ZIP = b"PK\x03\x04"
_TAR, _TAR_OFFSET = b"ustar", 257
_WORKBOOK_PARTS = {"xl/workbook.xml", "content.xml"}
# zipfile raises RuntimeError for a password, and for a method that it lacks.
_DAMAGE = (EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)


@dataclass(frozen=True)
class Member:
    """A plain file. Inside a tarball, its path runs on from the tarball's."""

    path: Path
    content: bytes

    @property
    def is_workbook(self) -> bool:
        """The one kind of zip that is not unpacked."""
        return self.content.startswith(_ZIP)


def files_in(folder: Path) -> Iterator[Path]:
    """At any depth and in order, less hidden ones. Linked folders are entered once."""

    def refuse(error: OSError) -> None:
        raise DataError(f"cannot read {error.filename}: {error.strerror}")

    entered = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (place := Path(parent).resolve()) in entered:
            folders.clear()
            continue
        entered.add(place)
        folders[:] = sorted(filter(_is_visible, folders))
        paths = (Path(parent, it) for it in sorted(filter(_is_visible, names)))
        yield from (it for it in paths if it.is_file() or not it.exists())


def members(path: Path) -> Iterator[Member]:
    """The file itself, or all that is packed in it. Raises ``ValueError``."""
    try:
        with path.open("rb") as file:
            yield from _unpacked(path, file, os.fstat(file.fileno()).st_size, _Allowance(file), 0)
    except OSError as error:
        raise ValueError(error.strerror or f"it is damaged ({error})") from error
    except _DAMAGE as error:
        raise ValueError(f"it cannot be unpacked, and may be cut short ({error})") from error


@dataclass
class _Allowance:
    """What a file on disk may unpack to. It grows as the file is read."""

    file: IO[bytes]
    spent: int = 0

    def spend(self, count: int) -> None:
        self.spent += count
        packed = self.file.tell() if self.file.seekable() else 0
        if self.spent > FREE_EXPANSION_BYTES + MAX_EXPANSION * packed:
            raise ValueError(f"it unpacks to over the limit of {MAX_EXPANSION} times its size")


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], allowance: _Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer))
        self._allowance.spend(len(block))
        buffer[: len(block)] = block
        return len(block)


def _unpacked(
    path: Path, file: "io.BufferedReader[Any]", size: int, allowance: _Allowance, depth: int
) -> Iterator[Member]:
    def inside(name: str, stream: Any, size: int = 0) -> Iterator[Member]:
        if depth >= MAX_NESTING:
            raise ValueError(f"it is packed over the limit of {MAX_NESTING} layers deep")
        metered = io.BufferedReader(_Metered(stream, allowance))
        return _unpacked(path / _harmless(name), metered, size, allowance, depth + 1)

    head = file.peek(_TAR_OFFSET + len(_TAR))
    if magic := next(filter(head.startswith, _DECOMPRESSORS), None):
        yield from inside("", _DECOMPRESSORS[magic](file))
    elif head.startswith(_TAR, _TAR_OFFSET):
        with tarfile.open(fileobj=file, mode="r|") as tarball:
            for entry in tarball:
                if entry.isfile() and _is_visible(entry.name):
                    yield from inside(entry.name, tarball.extractfile(entry), entry.size)
        # A compressed stream is checked only at its end.
        _whole(file, 0)
    elif head.startswith(_ZIP):
        content = _whole(file, size)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if _WORKBOOK_PARTS.intersection(archive.namelist()):
                yield Member(path, content)
                return
            for item in archive.infolist():
                if not item.is_dir() and _is_visible(item.filename):
                    yield from inside(item.filename, archive.open(item), item.file_size)
    else:
        yield Member(path, _whole(file, size))


def _whole(file: IO[bytes], stated_size: int) -> bytes:
    content = io.BytesIO()
    while max(stated_size, content.tell()) <= MAX_BYTES:
        if not content.write(file.read(2**20)):
            return content.getvalue()
    raise ValueError(f"it holds a file over the limit of {MAX_BYTES // 10**9} GB; split that")


def _is_visible(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return not any(it.startswith((".", "__MACOSX")) and it != ".." for it in parts)


def _harmless(name: str) -> str:
    """Fit to print, and to join to a path."""
    return "".join(it if it.isprintable() else "?" for it in name.lstrip("/"))
