"""The command line: one module for each command.

Commands import what they need when they run, so that ``--help`` answers at once.
"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from flared.cli.alerts import alerts
from flared.cli.backfill import backfill
from flared.cli.backup import backup, restore
from flared.cli.collect import collect
from flared.cli.compare import compare
from flared.cli.demo import demo
from flared.cli.doctor import doctor
from flared.cli.evaluate import evaluate
from flared.cli.export import export
from flared.cli.extrapolate import extrapolate
from flared.cli.files import files
from flared.cli.forecast import forecast
from flared.cli.import_ import import_
from flared.cli.openmetrics import openmetrics
from flared.cli.plugins import plugins
from flared.cli.predict import predict
from flared.cli.recipes import recipes
from flared.cli.replay import replay
from flared.cli.run import run
from flared.cli.samples import samples
from flared.cli.select_features import select_features
from flared.cli.seminer import seminer
from flared.cli.shell import Invocation
from flared.cli.train import train
from flared.cli.verify import verify
from flared.domain.errors import FlaredError
from flared.service.exiting import keeping_exit_status

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run)
app.command()(forecast)
app.command()(demo)
app.command("import")(import_)
app.command()(export)
app.command()(backfill)
app.add_typer(alerts, name="alerts")
app.command()(replay)
app.command()(collect)
app.command()(samples)
app.command()(train)
app.command()(evaluate)
app.command()(compare)
app.command()(select_features)
app.command()(seminer)
app.command()(recipes)
app.command()(predict)
app.command()(extrapolate)
app.add_typer(plugins, name="plugins")
app.command()(verify)
app.command()(files)
app.command()(doctor)
app.command()(backup)
app.command()(restore)
app.command()(openmetrics)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"flared {version('flared')}")
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            envvar="FLARED_CONFIG",
            help="Default: config.yaml in your configuration folder, then in /etc/flared.",
        ),
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Forecast solar flares, alert on them, and score the forecasts."""
    context.obj = Invocation(config)
    context.with_resource(context.obj.resources)


@keeping_exit_status()
def main() -> None:
    try:
        app(prog_name="flared")
    except FlaredError as error:
        sys.exit(f"flared: {error}")
