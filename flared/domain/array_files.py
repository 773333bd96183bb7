"""Named arrays in ``.npz`` files."""

import logging
import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from flared.domain.errors import StoreError

log = logging.getLogger(__name__)

# Added to a file's name while it is written. A kill leaves it behind.
PARTIAL = ".partial"


def save_arrays(arrays: Mapping[str, Any], path: Path, *, compressed: bool = False) -> None:
    """A reader finds the whole file or none."""
    partial = path.with_name(path.name + PARTIAL)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            (np.savez_compressed if compressed else np.savez)(file, allow_pickle=False, **arrays)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise StoreError(f"cannot write {path}: {error.strerror}") from error


def cached_arrays(path: Path, names: Iterable[str] | None = None) -> dict[str, Any] | None:
    """Of a file that can be made again, or None. A damaged one is deleted, so that it will be."""
    try:
        with path.open("rb") as content, np.load(content) as file:
            return {it: file[it] for it in names or file}
    except FileNotFoundError:
        return None
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error):
        log.warning("%s is damaged, and is dropped", path)
        with suppress(OSError):
            path.unlink()
        return None
    except OSError as error:
        raise StoreError(f"cannot read {path}: {error.strerror}") from error
