"""``flared files``"""

from pathlib import Path
from typing import Annotated

import typer


def files(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it does not exist.")],
) -> None:
    """Write the configuration, systemd and monitoring files, and the example plugins."""
    from flared.service.shipped import copy_shipped

    written, kept = copy_shipped(folder)
    for path in kept:
        typer.echo(f"Kept {path}, which differs from this version's.")
    typer.echo(f"Files written to {folder}: {len(written)}")
