"""``flared train``"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flared.cli import recipe_options
from flared.cli.options import time_option
from flared.cli.shell import Invocation

if TYPE_CHECKING:
    from flared.models.folder import ModelFolder


def train(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RECIPE]...", help="Names or YAML files. [default: consensus]"),
    ] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            "--data",
            metavar="PATH",
            help="An archive, not the store. Repeatable. For image recipes, one set of images.",
        ),
    ] = None,
    changes: recipe_options.Changes = None,
    start: Annotated[int | None, time_option("--from", "Use no outcome before this.")] = None,
    end: Annotated[int | None, time_option("--to", "Use no outcome after this.")] = None,
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="Where each recipe's model folder goes.")
    ] = Path("models"),
) -> None:
    """Train recipes on history or on images, and write a model folder for each."""
    import time

    from flared.cli.images import train_on_images
    from flared.cli.research import open_workshop
    from flared.domain.errors import ConfigError
    from flared.models.folder import check_replaceable
    from flared.train.images.trial import describe
    from flared.train.recipe import ImageRecipe, load_recipe
    from flared.train.training import train

    shell = Invocation.of(context)
    recipes = [load_recipe(it, recipe_options.parsed(changes)) for it in names or ["consensus"]]
    for recipe in recipes:
        check_replaceable(output / recipe.name)
    of_images = [it for it in recipes if isinstance(it, ImageRecipe)]
    of_history = [it for it in recipes if not isinstance(it, ImageRecipe)]
    if of_images and of_history:
        raise ConfigError(
            f"{of_images[0].name} learns from images and {of_history[0].name} from history; "
            "train them apart"
        )
    for recipe in of_images:
        folder = train_on_images(shell, recipe, sources, start, end, output)
        _write(folder, output / recipe.name)
        for line in describe(folder.manifest.scores):
            typer.echo(f"  {line}")
    if not of_history:
        return
    with open_workshop(shell, sources) as workshop:
        for recipe in of_history:
            folder = train(recipe, workshop, start or 0, end or int(time.time()))
            _write(folder, output / recipe.name)
            for target, scores in folder.manifest.scores.items():
                if isinstance(scores, dict):
                    typer.echo(f"  {target}: Brier skill {scores['bss']}, ROC area {scores['auc']}")
                else:
                    typer.echo(f"  Next-day scores when data from {scores[:10]} on are held out:")


def _write(folder: ModelFolder, path: Path) -> None:
    folder.write(path)
    typer.echo(f"{path}: version {folder.card.version}")
