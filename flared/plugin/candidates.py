"""Finding drop-ins, and reading their files. Nothing here runs their code."""

import hashlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib import invalidate_caches
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Self

from flared.plugin.errors import PluginError

ENTRY_POINT_GROUP = "flared"
MAX_FILES = 5000
MAX_BYTES = 20 * 10**9

Form = Literal["file", "package", "folder", "installed"]


@dataclass(frozen=True)
class Candidate:
    """Something that may be a plugin. An installed one has the ``module:attribute`` to import."""

    name: str
    path: Path
    entry_point: str = ""

    @classmethod
    def at(cls, path: Path) -> Self:
        path = Path(os.path.abspath(path))  # noqa: PTH100, as a link's own name counts
        return cls(path.name.removesuffix(".py"), path)

    @property
    def location(self) -> str:
        return self.entry_point or str(self.path)

    def form(self) -> Form:
        if self.entry_point:
            return "installed"
        if self.path.is_file() and self.path.suffix == ".py":
            return "file"
        if (self.path / "manifest.yaml").exists():
            return "folder"
        if (self.path / "__init__.py").exists():
            return "package"
        raise PluginError("it is not a .py file, or a folder with manifest.yaml or __init__.py")

    def files(self) -> dict[Path, os.stat_result]:
        """Its files, in order. It is refused if any user could change them."""
        if self.entry_point and not self.path.is_absolute():
            raise PluginError(f"its package {self.path} cannot be found; install it again")
        is_model_folder, found = self.form() == "folder", {}
        _trusted(self.path.parent)
        for count, path in enumerate(_walk(self.path)):
            if is_model_folder and not path.resolve().is_relative_to(self.path.resolve()):
                raise PluginError(
                    f"{path} leads outside its model folder; put the file itself there"
                )
            if stat.S_ISREG((status := _trusted(path)).st_mode):
                found[path] = status
            if count > MAX_FILES:
                raise PluginError(f"it has over {MAX_FILES:,} files; install it as a package")
        if sum(it.st_size for it in found.values()) > MAX_BYTES:
            raise PluginError(f"it is over {MAX_BYTES // 10**9} GB; keep its data elsewhere")
        return found

    def signature(self) -> str:
        """Cheap to take, and different after any change."""
        try:
            seen = [(path, it.st_size, it.st_ctime_ns) for path, it in self.files().items()]
        except (PluginError, OSError) as error:
            return str(error)
        return hashlib.sha256(ascii(seen).encode()).hexdigest()


def digest(root: Path, files: Iterable[Path]) -> str:
    """Of the files' contents, and of their names within ``root``."""
    total = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            total.update(os.fsencode(path.relative_to(root)))
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:12]


def find_candidates(folders: Iterable[Path]) -> list[Candidate]:
    """What is in the plugin folders, less names that start with . or _, then what is installed."""
    found = []
    for folder in dict.fromkeys(folders):
        try:
            found += [
                Candidate.at(it)
                for it in sorted(folder.iterdir())
                if not it.name.startswith((".", "_")) and (it.suffix == ".py" or it.is_dir())
            ]
        except FileNotFoundError:
            continue
        except OSError:
            # As a candidate, it fails and is reported like any other.
            found.append(Candidate.at(folder))
    return found + _installed(tuple(_changes_to_the_import_path()))


def _changes_to_the_import_path() -> Iterator[tuple[str, int]]:
    for folder in sys.path:
        with suppress(OSError):
            yield folder, Path(folder).stat().st_mtime_ns


@lru_cache(maxsize=1)
def _installed(changes: object) -> list[Candidate]:
    invalidate_caches()
    found = []
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        # Only a top-level name can be found without importing anything.
        top = entry.value.partition(":")[0].partition(".")[0].strip()
        places: list[str] = []
        with suppress(ImportError, ValueError):
            if spec := find_spec(top):
                places = list(spec.submodule_search_locations or filter(None, [spec.origin]))
        found.append(Candidate(entry.name, Path([*places, top][0]), entry.value))
    return found


def _walk(path: Path) -> Iterator[Path]:
    yield path
    if path.is_dir():
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and child.name != "__pycache__":
                yield from _walk(child)


def _trusted(path: Path) -> os.stat_result:
    status = path.stat()
    if status.st_mode & stat.S_IWOTH:
        raise PluginError(f"{path} is world-writable; run chmod o-w on it, or use another folder")
    return status
