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
from flared.domain.times import format_time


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

    if not (store.coverage(first)["start"] <= last).any():
        typer.echo(
            "The store has no complete flare list for this period: "
            "import flares.parquet and flare_coverage.csv.",
            err=True,
        )
    for name, model in models.items():
        if (seen := model.card.trained_on) and model.card.has_seen(first, last + 1):
            start, end = (format_time(it)[:10] for it in seen)
            typer.echo(
                f"{name} was trained on {start} to {end}, "
                "so these rows are no test of its skill: see flared evaluate.",
                err=True,
            )
