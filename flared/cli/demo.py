"""``flared demo``"""

from typing import Annotated

import typer

from flared.cli.shell import Invocation
from flared.service.signals import listen_for_stop


def demo(
    context: typer.Context,
    seed: Annotated[int, typer.Option(min=0, help="Another number gives another Sun.")] = 0,
) -> None:
    """Run the daemon offline, on a simulated Sun.

    It keeps nothing, and notifies none of your sinks.
    """
    listen_for_stop()
    from flared.demo.running import run_demo

    run_demo(Invocation.of(context).settings, seed)
