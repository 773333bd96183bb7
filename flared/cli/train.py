"""``flared train``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli.options import Archives, time_option
from flared.cli.shell import Invocation


def train(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RECIPE]...", help="Names or YAML files. [default: consensus]"),
    ] = None,
    archives: Archives = None,
    start: Annotated[int | None, time_option("--from", "Use no outcome before this.")] = None,
    end: Annotated[int | None, time_option("--to", "Use no outcome after this.")] = None,
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="Where each recipe's model folder goes.")
    ] = Path("models"),
) -> None:
    """Train recipes on history, and write a model folder for each."""
    import time

    from flared.cli.research import open_workshop
    from flared.models.folder import check_replaceable
    from flared.train.recipe import load_recipe
    from flared.train.training import train

    recipes = [load_recipe(name) for name in names or ["consensus"]]
    for recipe in recipes:
        check_replaceable(output / recipe.name)
    with open_workshop(Invocation.of(context), archives) as workshop:
        for recipe in recipes:
            folder = train(recipe, workshop, start or 0, end or int(time.time()))
            folder.write(output / recipe.name)
            typer.echo(f"{output / recipe.name}: version {folder.card.version}")
            for target, scores in folder.manifest.scores.items():
                if isinstance(scores, dict):
                    typer.echo(f"  {target}: Brier skill {scores['bss']}, ROC area {scores['auc']}")
                else:
                    typer.echo(f"  Next-day scores when data from {scores[:10]} on are held out:")
