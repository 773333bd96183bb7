"""``flared forecast``"""

from typing import Annotated

import typer

from flared.cli.options import duration_option
from flared.cli.shell import Invocation

FetchTimeout = Annotated[
    int, duration_option("--timeout", "How long to wait for the feeds, and for models.")
]


def forecast(
    context: typer.Context,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every model's rows as a JSON array.")
    ] = False,
    timeout: FetchTimeout = "30s",  # type: ignore[assignment]
) -> None:
    """Fetch once and print the forecast. It sends no alert."""
    import json
    import logging

    from rich.console import Console

    from flared.domain.rows import row_dicts
    from flared.forecast.cycle import Forecaster
    from flared.service.bulletin import bulletin
    from flared.service.current import official_first, official_forecast
    from flared.service.fetching import fetch_once, with_images
    from flared.service.imagery import Imagery
    from flared.service.logs import configure_logging, printable
    from flared.service.wording import NO_FEED_ADVICE, freshness
    from flared.sources.polling import pollers

    configure_logging(logging.ERROR)
    invocation = Invocation.of(context)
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
    batches = official_first(issued, forecaster.official)

    if as_json:
        typer.echo(json.dumps(row_dicts(batches)))
        for name, health in feeds.items():
            if health.error or health.is_stale(cycle.issued_at):
                failure = f"; the fetch failed: {health.error}" if health.error else ""
                line = f"{name}: {freshness(health, cycle.issued_at)}{failure}"
                typer.echo(printable(line), err=True)
    else:
        console = Console(highlight=False)
        official = official_forecast(batches, forecaster.official) or cycle.official
        shadows = [it for it in batches if it.model != official.model]
        for part in bulletin(cycle.issued_at, [official, *shadows], feeds):
            console.print(part)
    if not any(it.last_success for it in feeds.values()):
        typer.echo(NO_FEED_ADVICE, err=True)
