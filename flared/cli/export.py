"""``flared export``"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from flared.cli.shell import Invocation
from flared.domain.errors import StoreError


def export(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    issued_as: Annotated[
        Literal["parquet", "csv"], typer.Option("--format", help="Of forecasts and alerts.")
    ] = "parquet",
) -> None:
    """Write the store's history in the archive layout, with its forecasts and alerts."""
    from flared.cli.progress import shown_progress
    from flared.sources.files.exporting import export
    from flared.store.folder import is_unused

    shell = Invocation.of(context)
    if is_unused(shell.settings.state_dir):
        raise StoreError(f"there is no store in {shell.settings.state_dir}; check state_dir")
    with shown_progress() as progress:
        counts = export(shell.state, folder, issued_as, progress)
    for name, count in sorted(counts.items()):
        typer.echo(f"{folder / name}: {count:,} rows")
    if not counts:
        typer.echo("The store is empty.")
