"""What is put to the test: recipes, which are refitted for each fold, and finished models."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from flared.domain.errors import ModelError
from flared.domain.forecasts import Scope
from flared.domain.targets import FlareClass
from flared.evaluate.fits import Fits
from flared.evaluate.periods import Fold
from flared.models.folder import ModelFolder
from flared.models.loading import serve
from flared.plugin.models import Model
from flared.train.recipe import ClassifierRecipe, Recipe
from flared.train.training import alert_thresholds, covered_times
from flared.train.workshop import Workshop


class Contenders:
    """``notes`` collects what a reader of the scores must know."""

    def __init__(
        self,
        recipes: Sequence[Recipe],
        finished: Mapping[str, Model],
        workshop: Workshop,
        end: int,
        kept: Path,
    ) -> None:
        self.notes: set[str] = set()
        self._workshop = workshop
        self._recipes = {it.name: it for it in recipes}
        self._fits = {it.name: Fits(it, workshop, end, kept) for it in recipes}
        self._classifiers = [it for it in recipes if isinstance(it, ClassifierRecipe)]
        self._finished = {
            f"{name} (as trained)" if name in self._fits else name: model
            for name, model in finished.items()
        }
        self._fitted: dict[tuple[str, int, int], ModelFolder | None] = {}

    def models(self, fold: Fold) -> dict[str, Model]:
        """Each recipe that can be fitted on the fold's training period, and each finished model."""
        for name, model in self._finished.items():
            if model.card.trained_on is None:
                self.notes.add(
                    f"{name} does not say what it was trained on: it may overlap the test."
                )
            elif model.card.has_seen(fold.start, fold.end):
                self.notes.add(f"{name}'s training period overlaps the test, which flatters it.")
        for recipe in self._classifiers:
            if fold.start < (recipe.selected_until or 0):
                self.notes.add(
                    f"{recipe.name}'s keywords were selected on test data, which flatters it."
                )
        folders = {name: self._folder(name, fold) for name in self._fits}
        fitted = {name: serve(it, self._workshop.context) for name, it in folders.items() if it}
        return fitted | self._finished

    def thresholds(self, name: str, fold: Fold) -> Mapping[Scope, Mapping[FlareClass, float]]:
        """A model's alert thresholds: chosen on the fold's training period, or its own."""
        if name in self._finished:
            return self._finished[name].card.alert_thresholds
        if not (folder := self._folder(name, fold)):
            return {}
        times = covered_times(self._workshop.store, *fold.training, self._recipes[name].every)
        return alert_thresholds(folder, self._workshop, times)

    def _folder(self, name: str, fold: Fold) -> ModelFolder | None:
        key = (name, *fold.training)
        if key not in self._fitted:
            try:
                self._fitted[key] = self._fits[name].of(fold)
            except ModelError as error:
                self._fitted[key] = None
                self.notes.add(f"{name} sat out a fold: {error}.")
        return self._fitted[key]
