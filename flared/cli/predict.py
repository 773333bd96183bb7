"""``flared predict``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli.options import Classes, Windows, time_option
from flared.cli.shell import Invocation
from flared.domain.errors import ModelError
from flared.domain.times import format_time


def predict(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="SWAN-SF instances, SHARP keywords as drms writes them, or an archive.",
        ),
    ],
    name: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="A name or folder. [default: the official]"),
    ] = None,
    at: Annotated[int | None, time_option("--at", "[default: after the newest record]")] = None,
    classes: Classes = None,
    windows: Windows = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array of rows.")] = False,
) -> None:
    """Run one model on your own files. It uses no store, and no network."""
    import json

    import pandas as pd

    from flared.domain.rows import row_dicts
    from flared.domain.targets import Targets
    from flared.forecast.from_files import cases, predict
    from flared.forecast.lineup import chosen_models
    from flared.service.logs import printable

    shell = Invocation.of(context)
    configured = shell.settings.forecast
    targets = Targets.of(classes or configured.classes, windows or configured.windows)
    [(name, model)] = chosen_models(
        [name or configured.official], shell.settings, shell.registry
    ).items()
    rows = []
    for case in cases(paths):
        for note, count in (it for file in case.files for it in file.notes.items()):
            typer.echo(f"{case.label}: {count:,} {note}", err=True)
        try:
            found = row_dicts([predict(name, model, case, targets, at)])
        except ModelError as error:
            raise ModelError(f"model {name} failed on {case.label}: {error}") from error
        if not found:
            typer.echo(
                f"{case.label}: {name} answers nothing at {format_time(at or case.just_after())}. "
                "It needs other keywords, or a longer or fresher series (see --at), "
                "or does not answer these classes and windows.",
                err=True,
            )
        elif not as_json:
            table = pd.DataFrame(found, dtype=object).drop(columns="drivers").fillna("-")
            typer.echo(f"{printable(case.label)}\n{table.to_string(index=False)}\n")
        rows += [row | {"file": case.label} for row in found]
    if as_json:
        typer.echo(json.dumps(rows))
    raise typer.Exit(0 if rows else 1)
