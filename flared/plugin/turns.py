"""Starting workers one after another, so that they do not all hold memory at once."""

import threading
from collections.abc import Callable

TURN_SECONDS = 2.0


def take_turn(work: Callable[[], object], name: str) -> None:
    """Do the work in a thread. Return when it is done, or has had its turn and goes on alone."""
    thread = threading.Thread(target=work, name=name, daemon=True)
    thread.start()
    thread.join(TURN_SECONDS)
