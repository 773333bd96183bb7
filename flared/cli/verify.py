"""``flared verify``"""

from typing import Annotated

import typer

from flared.cli.shell import Invocation


def verify(
    context: typer.Context,
    days: Annotated[
        int, typer.Option(min=1, max=36500, help="How many days back the forecasts may lie.")
    ] = 365,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the standings as a JSON array.")
    ] = False,
) -> None:
    """Score the forecasts whose windows have closed, and compare the models and SWPC."""
    import json

    from rich.console import Console

    from flared.cli.progress import shown_progress
    from flared.verify.league import league_table
    from flared.verify.league_rows import league_rows
    from flared.verify.league_text import league_text
    from flared.verify.live import due_days, score_day

    invocation = Invocation.of(context)
    state, official = invocation.state, invocation.settings.forecast.official
    if due := due_days(state):
        with shown_progress() as progress:
            advance = progress("Scoring", len(due))
            for day in due:
                score_day(state, day)
                advance(1)
    standings = league_table(state, official, days)
    if as_json:
        typer.echo(json.dumps(league_rows(standings), allow_nan=False))
        return
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    for part in league_text(standings, official, days):
        console.print(part)
