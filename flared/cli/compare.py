"""``flared compare``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli import recipe_options, sweeping
from flared.cli.shell import Invocation
from flared.domain.errors import ConfigError, ModelError


def compare(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RECIPE]...", help="Names or YAML files. [default: all for SHARP]"),
    ] = None,
    regimes: Annotated[
        list[sweeping.Regime] | None,
        typer.Option(
            "--regime", help="Repeatable. own is the recipe as written. [default: the other three]"
        ),
    ] = None,
    sources: sweeping.Sources = None,
    changes: recipe_options.Changes = None,
    variations: recipe_options.Variations = None,
    flare_class: sweeping.Label = None,
    start: sweeping.Since = None,
    end: sweeping.Until = None,
    share: sweeping.Share = 1.0,
    seed: sweeping.Seed = 0,
    jobs: sweeping.Jobs = None,
    scheduler: sweeping.Scheduler = None,
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="For tables, plots, and results to resume from.")
    ] = Path("comparison"),
) -> None:
    """Train recipes on each partition and test them on the next, as the papers do.

    Recipes for images are trained and tested on one split of the set that --data names.
    """
    import time

    from flared.cli.images import compare_on_images
    from flared.compare.comparison import compare, regime_entries, sharp_recipes
    from flared.compare.partitions import Request
    from flared.compare.report import write_report
    from flared.train.recipe import ImageRecipe, load_recipe
    from flared.train.regimes import REGIMES

    shell = Invocation.of(context)
    if names and isinstance(load_recipe(names[0]), ImageRecipe):
        if regimes or flare_class or share < 1 or scheduler:
            raise ConfigError(
                "--regime, --class, --sample and --scheduler are for SHARP recipes; "
                "change a recipe for images with --set"
            )
        variants = recipe_options.variants(names, changes, variations, seed)
        typer.echo(compare_on_images(shell, variants, sources, start, end, output, jobs))
        typer.echo(f"The tables, scores and plots are in {output}.", err=True)
        return
    if changes or variations:
        raise ConfigError("--set and --vary are for recipes that learn from images; name some")
    recipes = sharp_recipes(names or [], seed)
    entries = regime_entries(recipes, [it.value for it in regimes] if regimes else REGIMES)
    inputs = [it.input for it in recipes]
    request = Request.of(
        inputs, flare_class or sweeping.MAJOR, start or 0, end or int(time.time()), share, seed
    )
    with sweeping.open_sweep(shell, sources, request, output, jobs, scheduler) as (sweep, pairs):
        comparison = compare(entries, pairs, sweep)
    typer.echo(write_report(comparison, output))
    typer.echo(f"The tables, scores and plots are in {output}.", err=True)
    if failed := len(comparison.failures):
        raise ModelError(f"{failed} of {len(entries) * len(pairs)} fits failed; see the last table")
