"""``flared run``"""

import typer

from flared.cli.shell import Invocation
from flared.service.signals import listen_for_reload, listen_for_stop


def run(context: typer.Context) -> None:
    """Run the daemon: fetch and forecast at once, then on schedule. SIGHUP reloads it."""
    listen_for_stop()
    listen_for_reload()
    from flared.config.loading import load_settings
    from flared.service.daemon import serve

    invocation = Invocation.of(context)
    serve(
        invocation.settings,
        invocation.registry,
        invocation.state,
        reload=lambda: load_settings(invocation.config),
    )
