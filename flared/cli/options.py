"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

from flared.cli.shell import parsed_by
from flared.domain.targets import FlareClass, Window
from flared.domain.times import parse_interval, parse_time


def time_option(name: str, help: str) -> Any:
    return typer.Option(name, metavar="TIME", parser=parsed_by(parse_time), help=help)


def duration_option(name: str, help: str) -> Any:
    return typer.Option(name, metavar="DURATION", parser=parsed_by(parse_interval), help=help)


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
