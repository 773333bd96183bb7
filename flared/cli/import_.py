"""``flared import``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli.options import DateOrders, DecimalMarks, Scales, TimeScales
from flared.cli.shell import Invocation
from flared.sources.files.conventions import Conventions, Series


def import_(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or tarballs.")
    ],
    scale: Scales = None,
    time_scale: TimeScales = None,
    series: Annotated[
        Series | None, typer.Option(help="Of SHARP records whose file names none.")
    ] = None,
    dates: DateOrders = None,
    decimal: DecimalMarks = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Import the rest if a file cannot be read.")
    ] = False,
) -> None:
    """Bring history in from files, each recognised by its content."""
    from flared.cli.progress import shown_progress
    from flared.service.logs import printable
    from flared.sources.files.importing import store_files
    from flared.sources.files.reading import read_files
    from flared.sources.files.summary import summary
    from flared.store.integrity import BRIEF_SECONDS, refuse_damage

    state = Invocation.of(context).state
    refuse_damage(state.database, BRIEF_SECONDS)
    conventions = Conventions(scale, time_scale, series, dates, decimal)
    with shown_progress() as progress:
        files = read_files(paths, conventions, progress, skip_bad=skip_bad)
        receipts = store_files(files, state, progress)
    for line in summary(files, receipts):
        typer.echo(printable(line))
