"""``flared backfill``"""

from enum import StrEnum
from typing import Annotated, Any

import typer

from flared.cli.options import time_option
from flared.cli.shell import Invocation


class Kind(StrEnum):
    FLARES = "flares"
    REGIONS = "regions"
    FORECASTS = "forecasts"
    SHARP = "sharp"
    FLUX = "flux"


class Series(StrEnum):
    DEFINITIVE = "definitive"
    NRT = "nrt"


def _kinds_option(help: str) -> Any:
    return typer.Option(metavar="KIND", case_sensitive=False, help=f"{help} Repeatable.")


def backfill(
    context: typer.Context,
    first: Annotated[int | None, time_option("--from", "The first UT day.")] = None,
    last: Annotated[int | None, time_option("--to", "The last UT day. [default: today]")] = None,
    only: Annotated[list[Kind] | None, _kinds_option(f"One of {', '.join(Kind)}.")] = None,
    skip: Annotated[list[Kind] | None, _kinds_option("One of those to leave out.")] = None,
    series: Annotated[
        Series, typer.Option(case_sensitive=False, help="Of SHARP keywords.")
    ] = Series.DEFINITIVE,
    status: Annotated[
        bool, typer.Option("--status", help="Get nothing, and list the periods that are complete.")
    ] = False,
) -> None:
    """Get history from NOAA's and JSOC's public archives. Run it again to resume."""
    from flared.cli.progress import shown_progress
    from flared.domain.errors import DataError
    from flared.domain.times import format_day
    from flared.sources.archives import accounts
    from flared.sources.archives.backfill import Outcome, backfill
    from flared.sources.archives.catalogue import catalogue
    from flared.store.integrity import BRIEF_SECONDS, refuse_damage

    shell = Invocation.of(context)
    settings = shell.settings
    if status:
        for archive in catalogue(settings.sources, shell.state.clock).values():
            days = shell.state.backfills.complete_days(archive.table, nrt=archive.nrt)
            typer.echo(f"{archive.name}: {accounts.periods(days) or 'nothing'}")
        return
    if first is None:
        raise typer.BadParameter("give the first day, such as 2010-05-01", param_hint="--from")
    now = int(shell.state.clock())
    last = now if last is None else min(last, now)
    if first > last:
        raise typer.BadParameter(
            f"it is after the last day, {format_day(last)}", param_hint="--from"
        )
    names = [
        "sharp-nrt" if (it, series) == (Kind.SHARP, Series.NRT) else it.value
        for it in only or Kind
        if it not in (skip or ())
    ]
    if not names:
        raise typer.BadParameter("that leaves nothing to get", param_hint="--skip")
    if (keep := settings.retention.observations) and first < now - keep:
        typer.echo(
            f"The daemon deletes observations from before {format_day(now - keep)}. "
            "To keep these, raise retention.observations.",
            err=True,
        )
    refuse_damage(shell.state.database, BRIEF_SECONDS)

    def say(outcome: Outcome) -> None:
        # Unlike typer's, this goes above the progress bars.
        print(*accounts.account(outcome), sep="\n", flush=True)

    try:
        with shown_progress() as progress:
            outcomes = backfill(shell.state, settings.sources, first, last, names, progress, say)
    except KeyboardInterrupt:
        typer.echo(f"Interrupted. {accounts.RESUME}", err=True)
        raise
    if problem := accounts.problem(outcomes):
        raise DataError(problem)
