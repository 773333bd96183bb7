"""Finished results on disk, so that a sweep goes on where it stopped."""

import hashlib
import json
import uuid
from importlib.metadata import version
from pathlib import Path

from pydantic import ConfigDict, ValidationError

from flared.compare.partitions import Pair
from flared.config.fields import Section
from flared.domain.errors import DataError
from flared.train.recipe import ClassifierRecipe

_WHAT_IS_FITTED = {"input", "preprocess", "sampling", "representation", "estimator", "seed"}


class Result(Section):
    """One recipe on one pair. The training counts are those after sampling."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    scores: dict[str, float]
    samples: int
    events: int
    trained_flaring: int
    trained_quiet: int


class Results:
    """A JSON file for each result, named by a digest of all that decides it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._version = folder, version("flared")

    def key(self, recipe: ClassifierRecipe, pair: Pair) -> str:
        data = [it.digest(recipe.input.sharp) for it in (pair.training, pair.test)]
        fitted = recipe.model_dump(mode="json", include=_WHAT_IS_FITTED)
        text = json.dumps([self._version, fitted, data], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def get(self, key: str) -> Result | None:
        """A damaged file counts as none, and its result is worked out again."""
        try:
            return Result.model_validate_json((self._folder / f"{key}.json").read_bytes())
        except (OSError, ValidationError):
            return None

    def put(self, key: str, result: Result) -> None:
        staged = self._folder / f".{uuid.uuid4()}.part"
        try:
            self._folder.mkdir(exist_ok=True)
            staged.write_text(result.model_dump_json())
            staged.replace(self._folder / f"{key}.json")
        except OSError as error:
            raise DataError(f"cannot write to {self._folder}: {error.strerror}") from error
