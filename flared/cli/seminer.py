"""``flared seminer``"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from flared.cli.options import Archives, time_option
from flared.cli.shell import Invocation, parsed_by
from flared.domain.errors import ModelError
from flared.domain.targets import FlareClass
from flared.domain.times import DAY, MINUTE, parse_duration

_READING = 5 * MINUTE
_LONGEST = 30 * DAY


class Target(StrEnum):
    flares = "flares"
    background = "background"


class Selection(StrEnum):
    none = "none"
    relief = "relief"
    starminer = "starminer"


class Classifier(StrEnum):
    dt = "dt"
    knn = "knn"
    bayes = "bayes"
    oner = "oner"
    svm = "svm"


def _readings(help: str, default: str, least: int = 1) -> Any:
    """An option that is written as a duration, and holds a number of readings."""

    def parse(text: str) -> int:
        seconds = parse_duration(text)
        if seconds % _READING or not least * _READING <= seconds <= _LONGEST:
            raise ValueError(f"use a multiple of 5m, from {5 * least}m to 30d")
        return seconds // _READING

    return typer.Option(
        metavar="DURATION",
        parser=parsed_by(parse),
        help=f"{help}  [default: {default}]",
        default_factory=lambda: default,
        show_default=False,
    )


def seminer(
    context: typer.Context,
    current: Annotated[int, _readings("The flux that a classifier sees.", "2d")],
    jump: Annotated[int, _readings("From there to the future window.", "1d", least=0)],
    future: Annotated[int, _readings("The window that is forecast.", "1d")],
    step: Annotated[int, _readings("From one sequence to the next.", "5m")],
    bridge: Annotated[int, _readings("Repeat a reading this far into a gap.", "0m", least=0)],
    target: Annotated[
        Target, typer.Option(help="Whether a flare peaks, or the flux itself reaches the class.")
    ] = Target.flares,
    flare_class: Annotated[
        FlareClass | None,
        typer.Option(
            "--class", metavar="CLASS", parser=parsed_by(FlareClass.parse), help="[default: C1]"
        ),
    ] = None,
    selections: Annotated[
        list[Selection] | None, typer.Option("--selection", help="Repeatable. [default: all]")
    ] = None,
    classifiers: Annotated[
        list[Classifier] | None, typer.Option("--classifier", help="Repeatable. [default: all]")
    ] = None,
    keep: Annotated[
        int | None, typer.Option(min=1, help="Readings that a selection keeps. [default: a third]")
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(
            "--shuffled-folds",
            min=2,
            max=100,
            help="Cross-validate as the paper does, not by time.",
        ),
    ] = None,
    max_training: Annotated[
        int, typer.Option(min=2, help="Fit on at most this many sequences, drawn at random.")
    ] = 5000,
    seed: Annotated[int, typer.Option(min=0, help="For that draw, and for the folds.")] = 0,
    archives: Archives = None,
    start: Annotated[int | None, time_option("--from", "Use no flux before this.")] = None,
    end: Annotated[int | None, time_option("--to", "Use no flux after this.")] = None,
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the tables and the plot go.")
    ] = Path("seminer"),
) -> None:
    """Run SeMiner's experiments: forecast from sliding windows of X-ray flux alone."""
    import time

    from flared.cli.research import create_folder, open_workshop
    from flared.compare.seminer.experiment import Experiment, Plan
    from flared.compare.seminer.report import write_report
    from flared.compare.seminer.series import read_series
    from flared.represent.sequences import Sliding

    level = flare_class or FlareClass.parse("C1")
    plan = Plan(
        Sliding(current, jump, future, step),
        [it.value for it in dict.fromkeys(selections or Selection)],
        [it.value for it in dict.fromkeys(classifiers or Classifier)],
        keep or max(current // 3, 1),
        max_training,
        folds,
        seed,
    )
    create_folder(output)
    with open_workshop(Invocation.of(context), archives) as workshop:
        period = start or 0, end or int(time.time())
        series = read_series(workshop, *period, target.value, level, bridge * _READING)
        findings = Experiment(series, plan, workshop.context).run(workshop.progress)
    split = f"{folds} shuffled folds, whose overlap flatters" if folds else "split by time"
    typer.echo(write_report(findings, f"{target.title()} at ≥{level}, {split}", output))
    if findings.failures:
        raise ModelError(f"{len(findings.failures)} of the models failed; see the last table")
