"""``flared openmetrics``"""

import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from flared.cli.options import time_option
from flared.cli.shell import Invocation
from flared.domain.errors import DataError
from flared.domain.times import DAY, HOUR, format_time

# Prometheus keeps this much in memory, and drops what is older than the end of a loaded block.
_HEAD = 3 * HOUR
_DEFAULT_SPAN = 365 * DAY


def openmetrics(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    first: Annotated[
        int | None, time_option("--from", "[default: a year before --to; all of a replay]")
    ] = None,
    last: Annotated[int | None, time_option("--to", "[default and latest: 3 hours ago]")] = None,
    replay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Export this CSV from flared replay, not the store."),
    ] = None,
) -> None:
    """Write history as OpenMetrics files, which promtool loads into Prometheus."""
    from flared.service.openmetrics.export import export_replayed, export_stored

    latest = int(time.time()) - _HEAD
    last = min(last or latest, latest)
    first = first or (0 if replay else last - _DEFAULT_SPAN)
    if last < first:
        raise typer.BadParameter(f"--from is after {format_time(last)}, where the export ends")
    if any(folder.glob("*.om")):
        raise DataError(f"{folder} holds an earlier export; remove it, or choose another folder")
    if replay:
        counts = list(export_replayed(replay, first, last, folder))
    else:
        counts = list(export_stored(Invocation.of(context).state, first, last, folder))
    if not counts:
        raise DataError(
            f"{replay or 'the store'} has nothing to export up to {format_time(last)} "
            "in that period; check --from and --to"
        )
    typer.echo(f"Wrote {sum(counts):,} samples to {len(counts)} file(s). Load them with:", err=True)
    load = "promtool tsdb create-blocks-from openmetrics --max-block-duration=744h"
    files = f"{shlex.quote(str(folder))}/*.om"
    typer.echo(f'  for file in {files}; do {load} "$file" PROMETHEUS_DATA; done', err=True)
