"""``flared alerts``"""

import json
import time
from typing import Annotated

import typer

from flared.cli.options import duration_option, issue_times, time_option
from flared.cli.shell import Invocation
from flared.domain.errors import ConfigError
from flared.domain.times import format_time

alerts = typer.Typer(rich_markup_mode=None)

AsJson = Annotated[bool, typer.Option("--json", help="Print what webhooks get.")]


@alerts.callback(invoke_without_command=True)
def history(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="How many messages to list.")] = 30,
    only_open: Annotated[
        bool, typer.Option("--open", help="The latest message of each alert that stands.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List alerts, oldest first; replay past warnings; check the sinks."""
    if context.invoked_subcommand:
        return
    store = Invocation.of(context).state.alerts
    messages = store.standing() if only_open else store.recent(limit)[::-1]
    if as_json:
        typer.echo(json.dumps(messages, indent=2))
        return
    for message in messages:
        typer.echo("{time}  {kind}  {class}  {state:<8}  {summary}".format_map(message))
    if not messages:
        typer.echo("No alert stands." if only_open else "No alerts yet.")


@alerts.command()
def replay(
    context: typer.Context,
    first: Annotated[int, time_option("--from", "The first issue time, in UTC.")],
    last: Annotated[int, time_option("--to", "The last issue time.")],
    every: Annotated[int, duration_option("--every", "Between forecasts.")] = "1h",  # type: ignore[assignment]
    name: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="As if this were the official model."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the warnings that would have been issued, beside the flares. It sends nothing."""
    from flared.cli.caveats import state_caveats
    from flared.cli.progress import shown_progress
    from flared.config.settings import BUILT_IN_OFFICIAL
    from flared.evaluate.periods import Period
    from flared.evaluate.timeline import replayed_warnings, summary, timeline
    from flared.forecast.lineup import chosen_models
    from flared.verify.outcomes import Outcomes

    times, invocation = issue_times(first, last, every), Invocation.of(context)
    settings, store = invocation.settings, invocation.state.observations
    names = list(dict.fromkeys([name or settings.forecast.official, BUILT_IN_OFFICIAL]))
    models = chosen_models(names, settings, invocation.registry)
    with shown_progress() as progress:
        spells = replayed_warnings(store, models, settings.alerts, times, every, progress)
    if as_json:
        typer.echo(json.dumps([it.as_json() for it in spells.alerts], indent=2))
    else:
        period = Period(first, int(times[-1]) + every)
        outcomes = Outcomes(store, period.start, period.end)
        lines = list(timeline(spells, outcomes, period)) or ["No warning, and no strong flare."]
        typer.echo("\n".join([*lines, "", *summary(spells, outcomes, period)]))
    state_caveats(store, models, first, last)


@alerts.command()
def sinks(context: typer.Context) -> None:
    """Show each sink's queue, its last error, and what it has refused."""
    from flared.alerts.routes import sink_names

    invocation = Invocation.of(context)
    for sink in map(invocation.state.outbox.health, sink_names(invocation.settings.alerts.sinks)):
        since = f" since {format_time(sink.oldest_pending)}" if sink.oldest_pending else ""
        typer.echo(
            f"{sink.name}: {sink.delivered} delivered, {sink.pending} pending{since}, "
            f"{sink.set_aside} set aside, {sink.failed} failed attempts"
        )
        if sink.last_error:
            typer.echo(f"  last error: {sink.last_error}")
        for alert_id, refusal in invocation.state.outbox.set_aside(sink.name):
            typer.echo(f"  set aside: {alert_id} ({refusal})")


@alerts.command("test")
def send_test(
    context: typer.Context,
    sink: Annotated[str | None, typer.Option(metavar="NAME", help="Only this sink.")] = None,
) -> None:
    """Send a message marked as a test to each configured sink."""
    from flared.alerts.routes import build_routes
    from flared.alerts.trial import try_sinks
    from flared.config.documents import suggest

    invocation = Invocation.of(context)
    _log, *routes = build_routes(invocation.settings.alerts.sinks, invocation.registry)
    if not routes:
        raise ConfigError("alerts go only to the log; add a sink under alerts.sinks")
    chosen = [it for it in routes if sink in (None, it.name)]
    if sink and not chosen:
        raise ConfigError(f"no sink is named {sink!r}; {suggest(sink, [it.name for it in routes])}")
    failed = False
    for name, error in try_sinks(chosen or routes, int(time.time())):
        typer.echo(f"{name}: {f'failed: {error}' if error else 'delivered'}")
        failed |= bool(error)
    raise typer.Exit(int(failed))
