"""``flared doctor``"""

import typer

from flared.cli.forecast import FetchTimeout
from flared.cli.shell import Invocation


def doctor(
    context: typer.Context,
    timeout: FetchTimeout = "30s",  # type: ignore[assignment]
) -> None:
    """Check the installation and say what to do. Exits with 1 on a problem; notifies no sink."""
    import logging

    from flared.service.doctor.examination import examine
    from flared.service.logs import configure_logging

    configure_logging(logging.CRITICAL)
    invocation, problems = Invocation.of(context), 0
    for topic, finding in examine(
        lambda: invocation.settings, lambda: invocation.registry, timeout
    ):
        typer.echo(finding.shown(topic))
        problems += finding.level == "problem"
    typer.echo(f"\nProblems found: {problems}" if problems else "\nNo problems found.")
    raise typer.Exit(1 if problems else 0)
