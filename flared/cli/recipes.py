"""``flared recipes``"""

import json
from typing import Annotated

import typer


def recipes(
    as_json: Annotated[bool, typer.Option("--json", help="Print each whole, as JSON.")] = False,
) -> None:
    """List the built-in recipes."""
    from flared.train.recipe import built_in_recipes, load_recipe

    found = [load_recipe(name) for name in built_in_recipes()]
    if as_json:
        typer.echo(json.dumps([recipe.model_dump(mode="json") for recipe in found], indent=2))
    else:
        typer.echo("\n".join(f"{recipe.name:<17} {recipe.description}" for recipe in found))
