"""``flared backup`` and ``flared restore``"""

import time
from pathlib import Path
from typing import Annotated

import typer

from flared.cli.shell import Invocation


def backup(
    context: typer.Context,
    target: Annotated[
        str, typer.Argument(metavar="PATH", help="A new file, or a folder/ for a dated one.")
    ],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Copy the database, also while the daemon runs, and print the copy's path."""
    from flared.store.backup import back_up

    folder = Invocation.of(context).settings.state_dir
    is_folder = target.endswith("/")
    typer.echo(back_up(folder, Path(target), time.time(), overwrite=force, is_folder=is_folder))


def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file made by flared backup.")],
) -> None:
    """Put a backup in place of the database, which is kept. Stop the daemon first."""
    from flared.store import backup

    folder = Invocation.of(context).settings.state_dir
    previous = backup.restore(file, folder, time.time())
    typer.echo(f"Restored {file} to {folder}.")
    if previous:
        typer.echo(f"The database that was there is now in {previous}.")
