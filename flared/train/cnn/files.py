"""Work on disk that a later run picks up."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from flared.domain.errors import StoreError


def save_arrays(arrays: Mapping[str, Any], path: Path) -> None:
    """Whole or not at all, so that a run can be stopped at any moment."""
    staged = path.with_suffix(".part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with staged.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(path)
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror}") from error
