"""Changes to recipes from the command line."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flared.domain.errors import ConfigError

if TYPE_CHECKING:
    from flared.train.images.studio import Variant

Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key of each recipe. Repeatable."),
]
Variations = Annotated[
    list[str] | None,
    typer.Option(
        "--vary", metavar="KEY=A,B", help="Try each value, in recipes for images. Repeatable."
    ),
]


def parsed(assignments: list[str] | None, form: str = "{}") -> dict[str, Any]:
    """The values are YAML, once they are put in the ``form``."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    values = {}
    for assignment in assignments or []:
        key, _, text = (it.strip() for it in assignment.partition("="))
        if not key or not text:
            raise ConfigError(f"{assignment!r}: write a key, = and a value, such as seed=2")
        if key in values:
            raise ConfigError(f"{key} is given twice; keep one")
        try:
            values[key] = YAML(typ="safe", pure=True).load(form.format(text))
        except (YAMLError, ValueError, RecursionError):
            raise ConfigError(f"{assignment!r}: write the value as a YAML file would") from None
    return values


def variants(
    names: list[str], changes: list[str] | None, variations: list[str] | None, seed: int
) -> list[Variant]:
    """Each recipe with each combination of values, and with ``seed`` added to its own."""
    from flared.train.images.studio import Variant
    from flared.train.recipe import ImageRecipe, load_recipe

    fixed, choices = parsed(changes), parsed(variations, "[{}]")
    for key, values in choices.items():
        if any(values.count(it) > 1 for it in values):
            raise ConfigError(f"--vary {key} has a value twice; give each once")
    found: list[Variant] = []
    for name, chosen in product(dict.fromkeys(names), product(*choices.values())):
        varied = dict(zip(choices, chosen, strict=True))
        recipe = load_recipe(name, fixed | varied)
        if not isinstance(recipe, ImageRecipe) or (found and recipe.method != found[0][0].method):
            raise ConfigError(f"{name} and {names[0]} have different methods; compare them apart")
        found.append(Variant(recipe.model_copy(update={"seed": recipe.seed + seed}), varied))
    return found
