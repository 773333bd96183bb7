"""What a reader of forecasts for the past must know."""

from collections.abc import Mapping

import typer

from flared.domain.times import format_time
from flared.plugin.models import Model
from flared.store.observations import ObservationStore


def state_caveats(
    store: ObservationStore, models: Mapping[str, Model], first: int, last: int
) -> None:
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
                "so this is no test of its skill: see flared evaluate.",
                err=True,
            )
