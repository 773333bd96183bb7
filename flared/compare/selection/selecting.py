"""Choosing keywords on the earlier partitions, and trying the choice on the last."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from flared.compare.comparison import Entry, compare
from flared.compare.partitions import Pair
from flared.compare.selection.ensemble import ensemble_weights
from flared.compare.selection.rankings import RANKINGS
from flared.compare.sweep import Sweep
from flared.config.documents import validate
from flared.domain.errors import ConfigError, DataError, ModelError
from flared.domain.targets import NEXT_DAY
from flared.models.pipeline import Input, Pipeline
from flared.plugin.models import ModelContext
from flared.train.recipe import ClassifierRecipe

ENSEMBLE = "ensemble"

# Whatever the classifiers do, the rankings need windows without gaps and on a tame scale.
_FOR_RANKING = ["interpolate", "arcsinh"]


@dataclass(frozen=True)
class Selection:
    """``until`` ends the outcomes that the choice rests on. ``held_out`` are the curves on the
    pair called ``tested_on``, which had no part in it."""

    keywords: list[str]
    until: int
    weights: pd.Series
    rankings: Mapping[str, Sequence[str]]
    held_out: pd.DataFrame
    tested_on: str


def candidates(
    recipes: Sequence[ClassifierRecipe], keywords: Sequence[str], keep: int | None
) -> Input:
    """The keywords given, or else all that the recipes read."""
    names = [it.upper() for it in keywords or chain(*(it.input.sharp for it in recipes))]
    longest = max((it.input for it in recipes), key=lambda it: it.steps)
    fields = longest.model_dump(mode="json") | {"sharp": list(dict.fromkeys(names))}
    wanted = validate(Input, fields, "--keyword")
    if len(wanted.sharp) < max(keep or 0, 2):
        raise ConfigError(f"there are {len(wanted.sharp)} keywords to select from; give more")
    return wanted


def select(
    recipes: Sequence[ClassifierRecipe],
    wanted: Input,
    pairs: Sequence[Pair],
    keep: int | None,
    sweep: Sweep,
    context: ModelContext,
) -> Selection:
    """Without ``keep``, the size is the ensemble's best on the earlier partitions."""
    if len(pairs) < 2:
        raise DataError("three partitions are needed: two to select on, and a later one to test on")
    # Every subset is tried on the same samples.
    *earlier, last = (
        Pair(it.name, it.training.as_read_by(wanted), it.test.as_read_by(wanted)) for it in pairs
    )
    # The last of them stops a gap before the held-out partition, like any training data.
    earlier[-1] = replace(earlier[-1], test=last.training)
    rankings = _rank(wanted, [*earlier, last], context)
    weights = ensemble_weights(_curves(recipes, rankings, earlier, sweep), rankings)
    ensemble = {ENSEMBLE: list(weights.index)}
    if keep is None:
        by_size = _curves(recipes, ensemble, earlier, sweep).groupby("size")["tss"].mean()
        keep = int(by_size.argmax()) + 1
    until = int(last.training.issued_at[-1]) + NEXT_DAY.end
    held_out = _curves(recipes, rankings | ensemble, [last], sweep)
    return Selection(ensemble[ENSEMBLE][:keep], until, weights, rankings, held_out, last.name)


def _rank(wanted: Input, pairs: Sequence[Pair], context: ModelContext) -> dict[str, list[str]]:
    if not all(it.training.flaring.any() and not it.training.flaring.all() for it in pairs):
        raise DataError(
            "a partition lacks flaring or quiet windows that are whole in all of "
            f"{', '.join(wanted.sharp)}; use more data, or only keywords that the data have"
        )
    flaring = np.concatenate([it.training.flaring for it in pairs])
    windows, _ = Pipeline(input=wanted, preprocess=_FOR_RANKING).fit(
        np.concatenate([it.training.windows for it in pairs]),
        flaring,
        context.registry,
        context.runtime,
    )
    return {
        method: [wanted.sharp[it] for it in rank(windows, flaring)]
        for method, rank in RANKINGS.items()
    }


def _curves(
    recipes: Sequence[ClassifierRecipe],
    rankings: Mapping[str, Sequence[str]],
    pairs: Sequence[Pair],
    sweep: Sweep,
) -> pd.DataFrame:
    """Mean TSS over the pairs. Sorting a subset lets the methods that agree on it share its fit."""
    entries = [
        Entry(
            _reading(recipe, sorted(ranking[:size])),
            {"method": method, "classifier": recipe.name, "size": size},
        )
        for method, ranking in rankings.items()
        for size in range(1, len(ranking) + 1)
        for recipe in recipes
    ]
    comparison = compare(entries, pairs, sweep)
    if len(comparison.failures):
        first = comparison.failures.iloc[0]
        raise ModelError(
            f"{first['classifier']} failed on {first['pair']} with {first['size']} keywords, and "
            f"the weights need every fit: {first['reason']}"
        )
    curves = comparison.scores.groupby(["method", "classifier", "size"], sort=False)["tss"].mean()
    if curves.isna().any():
        raise DataError(
            "a partition that is tested on has no flare; use more data or another class"
        )
    return curves.reset_index()


def _reading(recipe: ClassifierRecipe, keywords: list[str]) -> ClassifierRecipe:
    narrowed = recipe.input.model_copy(update={"sharp": keywords})
    return recipe.model_copy(update={"input": narrowed, "selected_until": None})
