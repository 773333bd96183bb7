"""A recipe is YAML that says how to train a model."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal

from pydantic import Field

from flared.config.documents import read_yaml, suggest, validate
from flared.config.fields import ClassName, Interval, Section, Time, WindowName, written
from flared.domain.errors import ConfigError
from flared.models.methods import by_method
from flared.models.pipeline import Part, Parts, Pipeline
from flared.train.consensus.descent import NetworkSettings
from flared.train.images.splits import SplitRule
from flared.train.selected import with_selected_keywords

_BUILT_IN = Path(__file__).parent / "recipes"
_COMBINATIONS = _BUILT_IN / "combinations.yaml"
_SCHEMAS = {
    "classifier": "flared.train.recipe:ClassifierRecipe",
    "cnn": "flared.train.cnn.recipe:CnnRecipe",
    "consensus": "flared.train.recipe:ConsensusRecipe",
    "llm": "flared.train.llm.recipe:LlmRecipe",
}


class _Named(Section):
    name: str = Field(pattern=r"^[A-Za-z0-9][\w.-]*$")
    description: str = ""
    seed: int = Field(0, ge=0)


class _Recipe(_Named):
    """``every`` spaces the training samples. Five hours visits each hour of the day in turn."""

    every: Interval = written("5h")


class ClassifierRecipe(Pipeline, _Recipe):
    """Steps that learn from labels use the first class and window listed.

    ``sampling`` chooses what each estimator is fitted on. Calibration always uses the natural rate.
    ``selected_until`` ends the outcomes that the keywords were selected on, if they were.
    """

    method: Literal["classifier"] = "classifier"
    sampling: Parts = Field([])
    estimator: Part
    classes: Annotated[list[ClassName], Field(min_length=1)] = written(["C1", "M1", "M5", "X1"])
    windows: Annotated[list[WindowName], Field(min_length=1)] = written(["0h-24h"])
    selected_until: Time | None = None


class ConsensusRecipe(_Recipe):
    method: Literal["consensus"]
    region: NetworkSettings
    disk: NetworkSettings


class ImageRecipe(_Named):
    """Learns from an ``ImageSet``, which ``split`` divides."""

    method: str
    split: SplitRule = SplitRule()


Recipe = ClassifierRecipe | ConsensusRecipe


def built_in_recipes() -> list[str]:
    return sorted(_built_in())


def load_recipe(name: str, changes: Mapping[str, Any] | None = None) -> Recipe | ImageRecipe:
    """A built-in recipe by name, or the one in a YAML file. ``changes`` have dotted keys."""
    path = Path(name)
    if name in _built_in():
        document = {"name": name, **deepcopy(_built_in()[name])}
    elif path.is_file():
        document = with_selected_keywords({"name": path.stem, **read_yaml(path)}, path.parent)
    else:
        remedy = suggest(name, built_in_recipes())
        raise ConfigError(f"{name!r} is neither a recipe nor a file; {remedy}")
    for key, value in (changes or {}).items():
        document = _changed(document, key, value)
    return validate(resolve_name(by_method(_SCHEMAS, document, path)), document, path)


def history_recipe(name: str, changes: Mapping[str, Any] | None = None) -> Recipe:
    """One that learns from the store."""
    if isinstance(recipe := load_recipe(name, changes), ImageRecipe):
        raise ConfigError(f"{recipe.name} learns from images; score it with flared compare --data")
    return recipe


def _changed(document: Any, key: str, value: Any) -> dict[str, Any]:
    first, _, rest = key.partition(".")
    held = document if isinstance(document, dict) else {}
    return {**held, first: _changed(held.get(first), rest, value) if rest else value}


@cache
def _built_in() -> dict[str, dict[str, Any]]:
    table = read_yaml(_COMBINATIONS)
    crossed = {
        f"{estimator}-{name}": {
            **entry,
            "estimator": estimator,
            "description": f"{title} on {entry['description']}",
        }
        for estimator, title in table["estimators"].items()
        for name, entry in table["representations"].items()
    }
    combined = {name: table["shared"] | it for name, it in (crossed | table["others"]).items()}
    files = [path for path in _BUILT_IN.glob("*.yaml") if path != _COMBINATIONS]
    return combined | {path.stem: read_yaml(path) for path in files}
