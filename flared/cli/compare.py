"""``flared compare``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli import sweeping
from flared.cli.shell import Invocation
from flared.domain.errors import ModelError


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
    """Train recipes on each partition and test them on the next, as the papers do."""
    import time

    from flared.compare.comparison import compare, regime_entries, sharp_recipes
    from flared.compare.partitions import Request
    from flared.compare.report import write_report
    from flared.train.regimes import REGIMES

    recipes = sharp_recipes(names or [], seed)
    entries = regime_entries(recipes, [it.value for it in regimes] if regimes else REGIMES)
    inputs = [it.input for it in recipes]
    request = Request.of(
        inputs, flare_class or sweeping.MAJOR, start or 0, end or int(time.time()), share, seed
    )
    shell = Invocation.of(context)
    with sweeping.open_sweep(shell, sources, request, output, jobs, scheduler) as (sweep, pairs):
        comparison = compare(entries, pairs, sweep)
    typer.echo(write_report(comparison, output))
    typer.echo(f"The tables, scores and plots are in {output}.", err=True)
    if failed := len(comparison.failures):
        raise ModelError(f"{failed} of {len(entries) * len(pairs)} fits failed; see the last table")
