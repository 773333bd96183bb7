"""The three ways in which the representations paper prepares its training data."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from flared.config.documents import suggest
from flared.domain.errors import ConfigError
from flared.models.pipeline import Part
from flared.train.recipe import ClassifierRecipe

Regime = Literal["imbalanced", "undersampled", "optimised"]
REGIMES: tuple[Regime, ...] = get_args(Regime)

_SAMPLING: Mapping[str, list[Part]] = {
    "imbalanced": [{"drop-minor": {}}],
    "undersampled": [{"drop-minor": {}}, {"undersample": {}}],
    "optimised": [
        {"drop-minor": {}},
        {"timegan": {}},
        {"tomek": {}},
        {"undersample": {"limit": 10_000}},
    ],
}
_PER_INSTANCE: Part = {"zscore": {"by": "instance"}}
# The paper's threshold for channels between 0 and 1.
_OPTIMISED_DISTANCE = 2


def with_regime(recipe: ClassifierRecipe, name: str) -> ClassifierRecipe:
    """The recipe with a regime's sampling. ``optimised`` also replaces its preprocessing."""
    if name not in REGIMES:
        raise ConfigError(f"{name!r} is not a regime; {suggest(name, list(REGIMES))}")
    if not (isinstance(recipe, ClassifierRecipe) and recipe.input.sharp):
        raise ConfigError(f"regimes are for classifiers of SHARP windows; {recipe.name} is not one")
    changes: dict[str, Any] = {"sampling": _SAMPLING[name]}
    if name == "optimised":
        changes["preprocess"] = [{"fpcknn": {}}, {"lsbzm": {}}]
        changes["representation"] = [_rescaled(it) for it in recipe.representation]
        # Only this tells vstatn from vstat.
        if _PER_INSTANCE in recipe.preprocess and {"vstat": {}} in recipe.representation:
            changes["preprocess"].append(_PER_INSTANCE)
    return recipe.model_copy(update=changes)


def _rescaled(part: Part) -> Part:
    if "distance-graph" not in part:
        return part
    return {"distance-graph": {**part["distance-graph"], "threshold": _OPTIMISED_DISTANCE}}
