"""``flared plugins``"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from flared.cli.shell import Invocation

if TYPE_CHECKING:
    from flared.plugin.registry import Kind

plugins = typer.Typer(help="List, write and check plugins.", no_args_is_help=True)


class NewKind(StrEnum):
    MODEL = "model"
    SINK = "sink"
    SOURCE = "source"
    PREPROCESSOR = "preprocessor"
    REPRESENTATION = "representation"
    SAMPLER = "sampler"
    ESTIMATOR = "estimator"


@plugins.command("list")
def list_(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False,
) -> None:
    """Show every plugin, with the error of any that fails."""
    import json
    import logging

    from flared.service.logs import configure_logging, printable
    from flared.testing.listing import list_plugins

    configure_logging(logging.CRITICAL)
    entries = list_plugins(Invocation.of(context).settings)
    if as_json:
        typer.echo(json.dumps(list(map(vars, entries))))
        return
    width = max(len(it.name) for it in entries)
    for it in entries:
        line = f"{it.name:<{width}}  {it.kind:<14}  {it.state:<8}  {it.origin}"
        typer.echo(printable(f"{line}: {it.error}" if it.error else line))


@plugins.command()
def new(
    context: typer.Context,
    name: str,
    folder: Annotated[
        Path | None,
        typer.Option("--dir", metavar="FOLDER", help="[default: the first of plugin_dirs]"),
    ] = None,
    kind: NewKind = NewKind.MODEL,
) -> None:
    """Write a plugin that works as it is."""
    import shlex

    from flared.plugin.scaffold import write_plugin

    if not (folder := folder or next(iter(Invocation.of(context).settings.plugin_dirs), None)):
        raise typer.BadParameter("plugin_dirs is empty, so give --dir")
    path = write_plugin(name, cast("Kind", f"{kind}s"), folder)
    typer.echo(f"Wrote {path}. Edit it, then run: flared plugins check {shlex.quote(str(path))}")


@plugins.command()
def check(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="A file, package or model folder, or a name.")],
    options: Annotated[
        str, typer.Option(metavar="JSON", help='For the plugin, as {"rate": 0.8}.')
    ] = "{}",
    live: Annotated[
        bool, typer.Option("--live", help="Have a sink send a test alert, and a source fetch.")
    ] = False,
) -> None:
    """Run a plugin on simulated inputs, gaps included. Exits with 1 on a problem."""
    import logging
    from typing import Any

    from pydantic import TypeAdapter, ValidationError

    from flared.service.logs import configure_logging, printable
    from flared.testing import check_plugin

    configure_logging(logging.CRITICAL)
    try:
        given = TypeAdapter(dict[str, Any]).validate_json(options)
    except ValidationError:
        raise typer.BadParameter('write --options as a JSON object: {"rate": 0.8}') from None
    findings = check_plugin(path, given, live=live, settings=Invocation.of(context).settings)
    for finding in findings:
        typer.echo(printable(str(finding)))
    raise typer.Exit(1 if any(it.level == "problem" for it in findings) else 0)
