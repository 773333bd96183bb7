"""``flared forecast``"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from flared.cli.options import duration_option, time_option
from flared.cli.shell import Invocation

if TYPE_CHECKING:
    from flared.domain.forecasts import Forecasts
    from flared.sources.polling import FeedHealth

FetchTimeout = Annotated[
    int, duration_option("--timeout", "How long to wait for the feeds, and for models.")
]


def forecast(
    context: typer.Context,
    at: Annotated[
        int | None, time_option("--at", "A past time: use what the store had then, and no feed.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every model's rows as a JSON array.")
    ] = False,
    timeout: FetchTimeout = "30s",  # type: ignore[assignment]
) -> None:
    """Fetch once and print the forecast. It sends no alert."""
    import logging

    from flared.service.logs import configure_logging

    configure_logging(logging.ERROR)
    if at is None:
        _present(Invocation.of(context), timeout, as_json)
    else:
        _past(Invocation.of(context), at, as_json)


def _present(invocation: Invocation, timeout: int, as_json: bool) -> None:
    from rich.console import Console

    from flared.forecast.cycle import Forecaster
    from flared.service.fetching import fetch_once, with_images
    from flared.service.imagery import Imagery
    from flared.service.logs import printable
    from flared.service.wording import NO_FEED_ADVICE, freshness
    from flared.sources.polling import pollers

    settings, registry, state = invocation.settings, invocation.registry, invocation.state
    forecaster = Forecaster(settings, registry, state)
    with Console(stderr=True).status("Fetching and forecasting"):
        feeds = fetch_once(pollers(settings, registry, state), timeout)
        cycle = forecaster.issue_official()
        late = forecaster.issue_shadows(cycle, timeout)
        if with_images(forecaster, Imagery(settings.sources.jsoc, state), timeout):
            cycle = forecaster.issue_official()
            late = forecaster.issue_shadows(cycle, timeout)
        for name in late:
            typer.echo(f"model {name} is left out: it has not finished within --timeout", err=True)
        forecaster.close()
    issued = state.forecasts.latest(cycle.issued_at, cycle.issued_at)
    _show(cycle.issued_at, issued, forecaster.official, feeds, as_json)
    for name, health in feeds.items():
        if as_json and (health.error or health.is_stale(cycle.issued_at)):
            failure = f"; the fetch failed: {health.error}" if health.error else ""
            line = f"{name}: {freshness(health, cycle.issued_at)}{failure}"
            typer.echo(printable(line), err=True)
    if not any(it.last_success for it in feeds.values()):
        typer.echo(NO_FEED_ADVICE, err=True)


def _past(invocation: Invocation, at: int, as_json: bool) -> None:
    from flared.cli.caveats import state_caveats
    from flared.domain.errors import ModelError
    from flared.forecast.issuing import issue
    from flared.forecast.lineup import chosen_models
    from flared.service.logs import printable
    from flared.snapshot.snapshot import Snapshot

    settings, store = invocation.settings, invocation.state.observations
    if at > invocation.state.clock():
        raise typer.BadParameter("--at is in the future; leave it out for the present forecast")
    models = chosen_models([], settings, invocation.registry)
    snapshot, issued = Snapshot(store.history(at, at), [at]), []
    for name, model in models.items():
        try:
            issued.append(issue(name, model, snapshot, settings.forecast.targets))
        except ModelError as error:
            typer.echo(printable(f"model {name} is left out: {error}"), err=True)
    _show(at, issued, settings.forecast.official, {}, as_json)
    state_caveats(store, {it.model: models[it.model] for it in issued if len(it.samples)}, at, at)


def _show(
    issued_at: int,
    issued: list[Forecasts],
    official: str,
    feeds: Mapping[str, FeedHealth],
    as_json: bool,
) -> None:
    import json

    from rich.console import Console

    from flared.domain.rows import row_dicts
    from flared.service.bulletin import bulletin
    from flared.service.current import official_first, official_forecast

    batches = official_first(issued, official)
    if as_json:
        typer.echo(json.dumps(row_dicts(batches)))
        return
    first, console = official_forecast(batches, official) or batches[0], Console(highlight=False)
    shadows = [it for it in batches if it.model != first.model]
    for part in bulletin(issued_at, [first, *shadows], feeds):
        console.print(part)
