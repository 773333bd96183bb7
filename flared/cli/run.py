"""``flared run``"""

import typer

from flared.cli.shell import Invocation
from flared.service.signals import listen_for_stop


def run(context: typer.Context) -> None:
    """Run the daemon: fetch and forecast at once, then on schedule."""
    listen_for_stop()
    from flared.service.daemon import serve

    invocation = Invocation.of(context)
    serve(invocation.settings, invocation.registry, invocation.state)
