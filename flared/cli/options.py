"""Options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flared.cli.shell import parsed_by
from flared.domain.targets import FlareClass, Window
from flared.domain.times import parse_interval, parse_time
from flared.sources.files.conventions import DateOrder, DecimalMark, Scale, TimeScale

if TYPE_CHECKING:
    from flared.domain.arrays import Ints

MAX_ISSUE_TIMES = 5_000_000


def time_option(name: str, help: str) -> Any:
    return typer.Option(name, metavar="TIME", parser=parsed_by(parse_time), help=help)


def duration_option(name: str, help: str) -> Any:
    return typer.Option(name, metavar="DURATION", parser=parsed_by(parse_interval), help=help)


def issue_times(first: int, last: int, every: int) -> "Ints":
    import numpy as np

    if last < first:
        raise typer.BadParameter("--to is before --from")
    if (last - first) // every >= MAX_ISSUE_TIMES:
        raise typer.BadParameter(f"that is over {MAX_ISSUE_TIMES:,} issue times; raise --every")
    return np.arange(first, last + 1, every)


ModelNames = Annotated[
    list[str] | None,
    typer.Option("--model", metavar="MODEL", help="A model's name or folder. Repeatable."),
]
Classes = Annotated[
    list[FlareClass] | None,
    typer.Option(
        "--class", metavar="CLASS", parser=parsed_by(FlareClass.parse), help="As M1.43. Repeatable."
    ),
]
Windows = Annotated[
    list[Window] | None,
    typer.Option(
        "--window", metavar="WINDOW", parser=parsed_by(Window.parse), help="As 2h-26h. Repeatable."
    ),
]
Archives = Annotated[
    list[Path] | None,
    typer.Option("--data", metavar="PATH", help="Use this archive, not the store. Repeatable."),
]

Scales = Annotated[
    Scale | None, typer.Option("--scale", help="Of fluxes from before 2020 whose file names none.")
]
TimeScales = Annotated[
    TimeScale | None, typer.Option("--time-scale", help="Of SHARP times that show none.")
]
DateOrders = Annotated[DateOrder | None, typer.Option("--dates", help="How to read 03/04/2014.")]
DecimalMarks = Annotated[DecimalMark | None, typer.Option("--decimal", help="How to read 1,234.")]
