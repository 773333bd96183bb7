"""Telling the caveats of forecasts for the past."""

from collections.abc import Mapping

import typer

from flared.forecast.caveats import caveats
from flared.plugin.models import Model
from flared.store.observations import ObservationStore


def state_caveats(
    store: ObservationStore, models: Mapping[str, Model], first: int, last: int
) -> None:
    for caveat in caveats(store, models, first, last):
        typer.echo(caveat, err=True)
