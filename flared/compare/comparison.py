"""Recipes × regimes × partition pairs, as one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from flared.compare.partitions import Pair
from flared.compare.sweep import Sweep
from flared.domain.errors import ConfigError
from flared.train.recipe import ClassifierRecipe, built_in_recipes, load_recipe
from flared.train.regimes import with_regime

# The regime that leaves a recipe as it is written.
OWN = "own"


@dataclass(frozen=True)
class Entry:
    """A recipe, with the columns that tell its rows from others'."""

    recipe: ClassifierRecipe
    columns: dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    """A row for each entry and pair: in ``scores``, or with a ``reason`` in another table."""

    scores: pd.DataFrame
    failures: pd.DataFrame
    left_out: pd.DataFrame


def sharp_recipes(names: Sequence[str], seed: int = 0) -> list[ClassifierRecipe]:
    """Those named, or every built-in classifier of SHARP windows, with ``seed`` added to theirs."""
    recipes: dict[str, ClassifierRecipe] = {}
    for recipe in map(load_recipe, dict.fromkeys(names or built_in_recipes())):
        if recipe.name in recipes:
            raise ConfigError(f"two recipes are called {recipe.name}; give one another name")
        if isinstance(recipe, ClassifierRecipe) and recipe.input.sharp:
            recipes[recipe.name] = recipe.model_copy(update={"seed": recipe.seed + seed})
        elif names:
            raise ConfigError(
                f"{recipe.name} is not a classifier of SHARP windows; score it with flared evaluate"
            )
    return list(recipes.values())


def in_regime(recipe: ClassifierRecipe, regime: str) -> ClassifierRecipe:
    return recipe if regime == OWN else with_regime(recipe, regime)


def regime_entries(recipes: Sequence[ClassifierRecipe], regimes: Sequence[str]) -> list[Entry]:
    return [
        Entry(in_regime(it, regime), {"regime": regime, "model": it.name, "family": _family(it)})
        for regime in dict.fromkeys(regimes)
        for it in recipes
    ]


def compare(entries: Sequence[Entry], pairs: Sequence[Pair], sweep: Sweep) -> Comparison:
    scores, failures, left_out = [], [], []
    found = sweep.run([it.recipe for it in entries], pairs)
    for entry, results in zip(entries, found, strict=True):
        for pair, result in zip(pairs, results, strict=True):
            row = {**entry.columns, "pair": pair.name}
            if pair.test.issued_at[0] < (entry.recipe.selected_until or 0):
                left_out.append({**row, "reason": "its keywords were selected on this pair's test"})
            elif isinstance(result, str):
                failures.append({**row, "reason": result})
            else:
                scores.append({**row, **result.scores, **result.model_dump(exclude={"scores"})})
    return Comparison(*map(pd.DataFrame, (scores, failures, left_out)))


def _family(recipe: ClassifierRecipe) -> str:
    steps = [name for part in recipe.representation for name in part]
    if any(it.endswith("-graph") for it in steps):
        return "graph"
    return "vector" if {"vlt", "vstat"} & set(steps) else "time series"
