"""``flared import``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli.shell import Invocation


def import_(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Folders or tables of an archive.")
    ],
) -> None:
    """Bring history in from files in the archive layout."""
    from flared.cli.progress import shown_progress
    from flared.sources.files.importing import import_archives
    from flared.store.integrity import BRIEF_SECONDS, refuse_damage

    state = Invocation.of(context).state
    refuse_damage(state.database, BRIEF_SECONDS)
    with shown_progress() as progress:
        imported = import_archives(paths, state.observations, progress)
    for file in imported:
        typer.echo(file.path)
        for table, receipt in file.receipts.items():
            refused = f", {receipt.future:,} refused as future-dated" if receipt.future else ""
            typer.echo(f"  {table}: {receipt.stored:,} new, {receipt.known:,} known{refused}")
        for note, count in file.notes.items():
            typer.echo(f"  {count:,} {note}")
