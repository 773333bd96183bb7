"""``flared select-features``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli import sweeping
from flared.cli.shell import Invocation

_CLASSIFIERS = ["rocket-ts", "minirocket-ts", "rf-ts"]


def select_features(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RECIPE]...", help=f"They weigh subsets. [default: {', '.join(_CLASSIFIERS)}]"
        ),
    ] = None,
    keywords: Annotated[
        list[str] | None,
        typer.Option(
            "--keyword", metavar="KEYWORD", help="A candidate. Repeatable. [default: the recipes']"
        ),
    ] = None,
    keep: Annotated[
        int | None, typer.Option(min=1, help="How many to select. [default: the best number]")
    ] = None,
    regime: Annotated[
        sweeping.Regime, typer.Option(help="own is each recipe as written.")
    ] = sweeping.Regime.own,
    sources: sweeping.Sources = None,
    flare_class: sweeping.Label = None,
    start: sweeping.Since = None,
    end: sweeping.Until = None,
    share: sweeping.Share = 1.0,
    seed: sweeping.Seed = 0,
    jobs: sweeping.Jobs = None,
    scheduler: sweeping.Scheduler = None,
    output: Annotated[
        Path,
        typer.Option(metavar="DIR", help="For the keywords, plots, and results to resume from."),
    ] = Path("selection"),
) -> None:
    """Select SHARP keywords on all partitions but the last, and test the choice on that one."""
    import time

    from flared.compare.comparison import in_regime, sharp_recipes
    from flared.compare.partitions import Request
    from flared.compare.selection.report import KEYWORDS_FILE, write_report
    from flared.compare.selection.selecting import candidates, select
    from flared.plugin.models import ModelContext
    from flared.plugin.runtime import Runtime

    recipes = [in_regime(it, regime.value) for it in sharp_recipes(names or _CLASSIFIERS, seed)]
    wanted = candidates(recipes, keywords or [], keep)
    request = Request.of(
        [wanted], flare_class or sweeping.MAJOR, start or 0, end or int(time.time()), share, seed
    )
    shell = Invocation.of(context)
    here = ModelContext(shell.registry, Runtime(shell.settings.device))
    with sweeping.open_sweep(shell, sources, request, output, jobs, scheduler) as (sweep, pairs):
        selection = select(recipes, wanted, pairs, keep, sweep, here)
    typer.echo(write_report(selection, output))
    typer.echo(f"A recipe can name {output / KEYWORDS_FILE} as its input.sharp.", err=True)
