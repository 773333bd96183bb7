"""A sweep's two kinds of job. They run on workers, and answer a failure with its reason."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from flared.compare.failures import attempt
from flared.compare.partitions import Instances
from flared.compare.results import Result
from flared.compare.scoring import Fitted, skill
from flared.compare.workers import open_context
from flared.config.settings import Settings
from flared.domain.arrays import Floats, Mask
from flared.domain.errors import DataError
from flared.plugin.steps import Sampled
from flared.represent.chunks import without_gaps
from flared.train.fitting import Features, Fitting
from flared.train.recipe import ClassifierRecipe

# Recipes by the keys of their results.
Batch = Mapping[str, ClassifierRecipe]

# MiniRocket's features of a whole partition would take gigabytes.
_TEST_CHUNK = 4096


@dataclass
class Answers:
    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A pair after preprocessing, with what each recipe's samplers chose."""

    training: Instances
    test: Instances
    sampled: Mapping[str, Sampled]


def prepare(
    settings: Settings, batch: Batch, training: Instances, test: Instances
) -> tuple[Prepared | None, Answers]:
    """For recipes with the same input, preprocessing and seed. Each sampling is run once."""
    answers, prepared = Answers(), None
    with attempt(answers.failures, *batch), open_context(settings) as context:
        fittings = {}
        for key, recipe in batch.items():
            with attempt(answers.failures, key):
                fittings[key] = Fitting(recipe, context)
        if not fittings:
            return None, answers
        if not (len(training) and len(test)):
            raise DataError("a partition has no window that is whole in all the recipe's keywords")
        any_of_them = next(iter(fittings.values()))
        windows, arrays = any_of_them.preprocess(training.windows, training.flaring)
        test = replace(test, windows=any_of_them.preprocessor(arrays)(test.windows))
        sampled: dict[str, Sampled] = {}
        for alike in grouped({key: batch[key] for key in fittings}, "sampling"):
            with attempt(answers.failures, *alike):
                fitting = fittings[next(iter(alike))]
                chosen = fitting.sample(windows, training.flaring.astype(float), training.peak_flux)
                sampled |= dict.fromkeys(alike, chosen)
        prepared = Prepared(replace(training, windows=windows), test, sampled)
    return prepared, answers


def fit_and_test(settings: Settings, batch: Batch, prepared: Prepared) -> Answers:
    """For recipes that also share their representation, which is computed once."""
    answers = Answers()
    with attempt(answers.failures, *batch), open_context(settings) as context:
        training, test = prepared.training, prepared.test
        fittings = {key: Fitting(recipe, context) for key, recipe in batch.items()}
        features = next(iter(fittings.values())).represent(training.windows, training.flaring)
        fitted: dict[str, Fitted] = {}
        for alike in grouped(batch, "sampling"):
            with attempt(answers.failures, *alike):
                sampled = prepared.sampled[next(iter(alike))]
                table = features.table(sampled, training.flaring.astype(float))
                made_up = len(table[0]) - int(without_gaps(features.of(sampled.rows)).sum())
                for key in alike:
                    with attempt(answers.failures, key):
                        fitted[key] = Fitted(fittings[key], *table, made_up)
        _test(fitted, features, test, answers)
    return answers


def grouped(batch: Batch, *fields: str) -> list[Batch]:
    """The recipes, split into those that agree in some fields."""
    groups: dict[str, dict[str, ClassifierRecipe]] = {}
    for key, recipe in batch.items():
        groups.setdefault(recipe.model_dump_json(include=set(fields)), {})[key] = recipe
    return list(groups.values())


def _test(
    fitted: Mapping[str, Fitted], features: Features, test: Instances, answers: Answers
) -> None:
    margins = {key: np.empty(len(test)) for key in fitted}
    for first in range(0, len(test) if fitted else 0, _TEST_CHUNK):
        rows = slice(first, first + _TEST_CHUNK)
        represented = features.transform(test.windows[rows])
        for key, estimator in fitted.items():
            with attempt(answers.failures, key):
                margins[key][rows] = estimator.margins(represented)
    for key in fitted.keys() - answers.failures.keys():
        with attempt(answers.failures, key):
            answers.results[key] = _result(fitted[key], margins[key], test.flaring)


def _result(fitted: Fitted, margins: Floats, flaring: Mask) -> Result:
    answered = ~np.isnan(margins)
    if not answered.any():
        raise DataError("every test window still had a gap after preprocessing")
    return Result(
        scores=skill(margins[answered], flaring[answered]),
        samples=int(answered.sum()),
        events=int(flaring[answered].sum()),
        trained_flaring=fitted.flaring,
        trained_quiet=fitted.quiet,
    )
