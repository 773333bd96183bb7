"""A recipe is YAML that says how to train a model."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from flared.config.documents import read_yaml, suggest, validate
from flared.config.fields import ClassName, Interval, Section, Time, WindowName, written
from flared.domain.errors import ConfigError
from flared.models.pipeline import Part, Parts, Pipeline
from flared.train.consensus.descent import NetworkSettings
from flared.train.selected import with_selected_keywords

_BUILT_IN = Path(__file__).parent / "recipes"
_COMBINATIONS = _BUILT_IN / "combinations.yaml"


class _Recipe(Section):
    """``every`` spaces the training samples. Five hours visits each hour of the day in turn."""

    name: str = Field(pattern=r"^[A-Za-z0-9][\w.-]*$")
    description: str = ""
    every: Interval = written("5h")
    seed: int = Field(0, ge=0)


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


Recipe = ClassifierRecipe | ConsensusRecipe


def built_in_recipes() -> list[str]:
    return sorted(_built_in())


def load_recipe(name: str) -> Recipe:
    """A built-in recipe by name, or the one in a YAML file."""
    path = Path(name)
    if name in _built_in():
        document = {"name": name, **deepcopy(_built_in()[name])}
    elif path.is_file():
        document = with_selected_keywords({"name": path.stem, **read_yaml(path)}, path.parent)
    else:
        remedy = suggest(name, built_in_recipes())
        raise ConfigError(f"{name!r} is neither a recipe nor a file; {remedy}")
    if document.get("method") == "consensus":
        return validate(ConsensusRecipe, document, path)
    return validate(ClassifierRecipe, document, path)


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
