"""``flared replay``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli.options import (
    Classes,
    ModelNames,
    Windows,
    duration_option,
    issue_times,
    time_option,
)
from flared.cli.shell import Invocation


def replay(
    context: typer.Context,
    first: Annotated[int, time_option("--from", "The first issue time, in UTC.")],
    last: Annotated[int, time_option("--to", "The last issue time.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    every: Annotated[int | None, duration_option("--every", "[default: 24h]")] = None,
    names: ModelNames = None,
    classes: Classes = None,
    windows: Windows = None,
) -> None:
    """Write what would have been issued at past times. It changes nothing, and sends no alert."""
    from flared.cli.caveats import state_caveats
    from flared.cli.progress import shown_progress
    from flared.domain.targets import Targets
    from flared.domain.times import DAY
    from flared.forecast.lineup import chosen_models
    from flared.forecast.replay import replay, write_csv

    times = issue_times(first, last, every or DAY)
    shell = Invocation.of(context)
    configured = shell.settings.forecast
    targets = Targets.of(classes or configured.classes, windows or configured.windows)
    models = chosen_models(names or [], shell.settings, shell.registry)
    store = shell.state.observations
    unasked = [] if names else models.keys() - shell.registry.added("models")
    with shown_progress() as progress:
        count = write_csv(replay(store, models, times, targets, progress, unasked), output)
    typer.echo(f"Wrote {count:,} rows for {len(times):,} issue times to {output}.", err=True)
    state_caveats(store, models, first, last)
