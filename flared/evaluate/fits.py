"""Fitting a recipe for each fold, without repeating the fits of an earlier run."""

import hashlib
from functools import cached_property
from pathlib import Path

import pandas as pd

import flared
from flared.domain.errors import DataError
from flared.domain.tables import TABLES
from flared.domain.times import DAY
from flared.evaluate.periods import Fold
from flared.models.folder import ModelFolder
from flared.plugin.candidates import digest
from flared.store.observations import ObservationStore
from flared.train.recipe import ConsensusRecipe, Recipe
from flared.train.training import Trainer, trainer_for
from flared.train.workshop import Workshop

_READ_AT_ONCE = 180 * DAY


class Fits:
    """Those of ``consensus``, which every model is measured against, stay in ``kept``.

    They are named by the recipe, the data and flared's own code. Other recipes may use a plugin's
    code, which no such name would cover.
    """

    def __init__(self, recipe: Recipe, workshop: Workshop, end: int, kept: Path) -> None:
        self._recipe, self._workshop, self._end, self._kept = recipe, workshop, end, kept

    def of(self, fold: Fold) -> ModelFolder:
        if not isinstance(self._recipe, ConsensusRecipe):
            return self._trainer.fit(*fold.training)
        path = self._kept / "{}-{}-{}".format(self._name, *fold.training)
        if not path.exists():
            fitted = self._trainer.fit(*fold.training)
            try:
                fitted.write(path)
            except OSError as error:
                raise DataError(f"cannot write {path}: {error.strerror}") from error
        return ModelFolder.read(path)

    @cached_property
    def _trainer(self) -> Trainer:
        return trainer_for(self._recipe, self._workshop, 0, self._end)

    @cached_property
    def _name(self) -> str:
        package = Path(flared.__file__).parent
        code = digest(package, sorted(package.rglob("*.py")))
        data = _data_digest(self._workshop.store, self._end)
        described = (code, data, self._recipe.model_dump_json(), self._end)
        return hashlib.sha256(repr(described).encode()).hexdigest()[:12]


def _data_digest(store: ObservationStore, end: int) -> str:
    coverage = store.coverage()[["start", "end", "min_flux"]].clip(upper=end)
    total = hashlib.sha256(coverage.to_numpy().tobytes())
    for table in TABLES:
        first, _ = store.span(table) or (end, end)
        for since in range(first, end, _READ_AT_ONCE):
            rows = store.read(table, since, min(since + _READ_AT_ONCE, end) - 1)
            total.update(pd.util.hash_pandas_object(rows, index=False).to_numpy().tobytes())
    return total.hexdigest()
