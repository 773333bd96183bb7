"""``flared evaluate``"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flared.cli.options import Archives, ModelNames, time_option
from flared.cli.shell import Invocation


class Test(StrEnum):
    disk = "disk"
    regions = "regions"
    pairs = "pairs"
    conditions = "conditions"
    warnings = "warnings"


def evaluate(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RECIPE]...", help="Refitted for each test. [default: consensus]"),
    ] = None,
    models: ModelNames = None,
    archives: Archives = None,
    tests: Annotated[
        list[Test] | None, typer.Option("--test", help="Repeatable. [default: disk, regions]")
    ] = None,
    start: Annotated[int | None, time_option("--from", "Test from here. [default: 2010]")] = None,
    end: Annotated[int | None, time_option("--to", "Test up to here.")] = None,
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the tables and the report go.")
    ] = Path("evaluation"),
) -> None:
    """Score recipes and finished models beside SWPC and simple baselines, on later years."""
    import time

    from flared.cli.research import create_folder, open_workshop
    from flared.evaluate.evaluation import evaluate
    from flared.evaluate.periods import FIRST_TESTED
    from flared.evaluate.report import markdown, write_report
    from flared.forecast.lineup import chosen_models
    from flared.train.recipe import history_recipe

    shell = Invocation.of(context)
    recipes = [history_recipe(name) for name in names or ["consensus"]]
    finished = chosen_models(models, shell.settings, shell.registry) if models else {}
    create_folder(output)
    with open_workshop(shell, archives) as workshop:
        evaluation = evaluate(
            recipes,
            finished,
            workshop,
            tests or [Test.disk, Test.regions],
            start or FIRST_TESTED,
            end or int(time.time()),
            output / "fits",
        )
    write_report(evaluation, output)
    typer.echo(markdown(evaluation))
    typer.echo(f"The full report is {output / 'report.html'}.", err=True)
